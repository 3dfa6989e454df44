//! The built-in functions that read only their arguments and the session's settings.
//!
//! `unix_timestamp` reads the clock if it has no argument. `timestamp` and its kin give a bare time today's date.

pub const VALUES: &str = "abs acos add_months aggregate any any_value approx_count_distinct array array_agg \
    array_append array_compact array_contains array_distinct array_except array_intersect array_join array_max \
    array_min array_position array_remove array_size array_sort array_union arrays_overlap arrays_zip ascii asin atan \
    atan2 avg base64 bigint bin bit_and bit_length bit_or bit_xor bool_and bool_or boolean bround btrim cardinality \
    cbrt ceil ceiling char char_length character_length charindex chr coalesce collect_list collect_set concat \
    concat_ws contains conv convert_timezone corr cos cot count count_if covar_pop covar_samp crc32 cume_dist date \
    date_add date_diff date_format date_from_unix_date date_part date_sub date_trunc dateadd datediff day dayname \
    dayofmonth dayofweek dayofyear decimal decode degrees dense_rank double element_at elt encode endswith equal_null \
    every exists exp explode explode_outer factorial filter find_in_set first first_value flatten float floor forall \
    format_number format_string from_csv from_json from_unixtime from_utc_timestamp get get_json_object greatest \
    grouping grouping_id hash hex hour if iff ifnull initcap inline inline_outer instr int isnan isnotnull isnull \
    json_array_length json_object_keys json_tuple lag last last_day last_value lcase lead least left len length \
    levenshtein listagg ln locate log log10 log1p log2 lower lpad ltrim make_date make_dt_interval make_interval \
    make_timestamp make_ym_interval map map_concat map_contains_key map_entries map_filter map_from_arrays \
    map_from_entries map_keys map_values max max_by md5 mean median min min_by minute mod mode month months_between \
    named_struct nanvl next_day nth_value ntile nullif nvl nvl2 octet_length parse_json parse_url percent_rank \
    percentile percentile_cont percentile_disc pi pmod posexplode posexplode_outer position pow power quarter radians \
    raise_error rank reduce regexp_count regexp_extract regexp_extract_all regexp_instr regexp_like regexp_replace \
    regexp_substr repeat replace reverse right rint round row_number rpad rtrim second sequence sha sha1 sha2 \
    shiftleft shiftright sign signum sin size slice some sort_array soundex space split split_part sqrt stack \
    startswith std stddev stddev_pop stddev_samp str_to_map string string_agg struct substr substring substring_index \
    sum tan timestamp_micros timestamp_millis timestamp_seconds timestampadd timestampdiff to_char to_csv to_date \
    to_json to_number to_unix_timestamp to_utc_timestamp to_varchar transform transform_keys transform_values \
    translate trim trunc try_add try_divide try_element_at try_multiply try_parse_json try_subtract try_sum \
    try_to_number try_variant_get typeof ucase unbase64 unhex unix_date unix_micros unix_millis unix_seconds upper \
    url_decode url_encode var_pop var_samp variance variant_get weekday weekofyear width_bucket xxhash64 year \
    zip_with";

pub const TABLES: &str = "explode explode_outer inline inline_outer json_tuple posexplode posexplode_outer range stack \
    variant_explode variant_explode_outer";
