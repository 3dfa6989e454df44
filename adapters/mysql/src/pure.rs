//! The built-in functions of MySQL and MariaDB that read only their arguments and the session's variables.
//!
//! `unix_timestamp` reads the clock if it has no argument. A time of day gets today's date when it is read as a moment,
//! so what gives one is among the descriptor's `date_values`.

pub const VALUES: &str = "abs acos adddate addtime any_value ascii asin atan atan2 avg bin bit_and bit_count \
    bit_length bit_or bit_xor ceil ceiling char char_length character_length coalesce concat concat_ws conv convert_tz \
    cos cot count crc32 cume_dist date date_add date_format date_sub datediff day dayname dayofmonth dayofweek \
    dayofyear degrees dense_rank elt exp field find_in_set first_value floor format from_base64 from_days \
    from_unixtime greatest group_concat grouping hex hour if ifnull inet6_aton inet6_ntoa inet_aton inet_ntoa insert \
    instr isnull json_array json_arrayagg json_contains json_contains_path json_depth json_extract json_insert \
    json_keys json_length json_merge_patch json_object json_objectagg json_overlaps json_quote json_remove \
    json_replace json_search json_set json_type json_unquote json_valid json_value lag last_day last_value lcase lead \
    least left length ln locate log log10 log2 lower lpad ltrim makedate max md5 microsecond mid min minute mod month \
    monthname nth_value ntile nullif oct octet_length ord percent_rank period_add period_diff pi pow power quarter \
    quote radians rank regexp_instr regexp_like regexp_replace regexp_substr repeat replace reverse right round row \
    row_number rpad rtrim second sha sha1 sha2 sign sin soundex space sqrt std stddev stddev_pop stddev_samp strcmp \
    subdate substr substring substring_index subtime sum tan time_format time_to_sec timestamp timestampadd \
    timestampdiff to_base64 to_days to_seconds trim truncate ucase unhex upper var_pop var_samp variance week weekday \
    weekofyear year yearweek";
