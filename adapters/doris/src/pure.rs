//! The built-in functions that read only their arguments and the session's variables.
//!
//! `unix_timestamp` reads the clock if it has no argument. A time of day gets today's date when it is read as a moment,
//! so nothing that gives one is here.

pub const VALUES: &str = "abs acos add_months adddate any_value array array_agg array_concat array_contains \
    array_distinct array_filter array_join array_map array_max array_min array_position array_pushback array_size \
    array_slice array_sort array_sum ascii asin atan atan2 avg bin bit_length bitmap_count bitmap_union \
    bitmap_union_count cardinality ceil ceiling char_length character_length coalesce collect_list collect_set concat \
    concat_ws conv convert_tz cos cot count crc32 cume_dist date date_add date_format date_sub date_trunc datediff day \
    dayname dayofmonth dayofweek dayofyear days_add days_diff days_sub degrees dense_rank element_at elt ends_with exp \
    explode explode_outer explode_split field find_in_set first_value floor from_base64 from_days from_unixtime \
    get_json_double get_json_int get_json_string greatest group_bit_and group_bit_or group_concat grouping grouping_id \
    hex hour hours_add hours_diff if ifnull initcap instr isnull json_array json_contains json_extract \
    json_extract_string json_length json_object json_parse json_quote json_type json_unquote json_valid lag last_day \
    last_value lcase lead least left length ln locate log log10 log2 lower lpad ltrim makedate map max max_by md5 \
    median microsecond min min_by minute minutes_add minutes_diff mod month monthname months_add months_diff \
    named_struct ntile nullif nvl parse_url percent_rank percentile pi pmod pow power quarter radians rank \
    regexp_extract regexp_extract_all regexp_replace repeat replace reverse right round round_bankers row_number rpad \
    rtrim second seconds_add seconds_diff sha1 sha2 sign sin size space split_by_string split_part sqrt starts_with \
    stddev stddev_pop stddev_samp str_to_date strcmp struct subdate substr substring substring_index sum tan timestamp \
    timestampadd timestampdiff to_base64 to_bitmap to_date to_days to_monday translate trim truncate ucase unhex upper \
    var_pop var_samp variance week weekday weekofyear weeks_add weeks_diff year years_add years_diff yearweek";

pub const TABLES: &str = "numbers";
