//! The built-in functions that read only their arguments and the session's parameters.

pub const VALUES: &str = "abs acos acosh add_months any_value approx_count_distinct array_agg array_append array_cat \
    array_compact array_construct array_construct_compact array_contains array_distinct array_except array_flatten \
    array_generate_range array_insert array_intersection array_max array_min array_position array_prepend array_remove \
    array_size array_slice array_sort array_to_string array_union_agg array_unique_agg arrays_overlap as_array \
    as_boolean as_date as_decimal as_double as_integer as_number as_object as_varchar ascii asin asinh atan atan2 \
    atanh avg base64_decode_binary base64_decode_string base64_encode bit_length bitand bitand_agg bitnot bitor \
    bitor_agg bitshiftleft bitshiftright bitxor booland booland_agg boolnot boolor boolor_agg boolxor cbrt ceil char \
    charindex check_json chr coalesce collate concat concat_ws conditional_change_event conditional_true_event \
    contains convert_timezone corr cos cosh cot count count_if covar_pop covar_samp cume_dist date date_from_parts \
    date_part date_trunc dateadd datediff datefromparts day dayname dayofmonth dayofweek dayofweekiso dayofyear decode \
    degrees dense_rank div0 div0null editdistance endswith equal_null exp factorial filter first_value flatten floor \
    get get_ignore_case get_path greatest greatest_ignore_nulls grouping grouping_id hash hash_agg haversine \
    hex_decode_binary hex_decode_string hex_encode hour iff ifnull ilike initcap insert is_array is_boolean is_integer \
    is_null_value is_object is_varchar jarowinkler_similarity json_extract_path_text kurtosis lag last_day last_value \
    lead least least_ignore_nulls left len length like listagg ln log lower lpad ltrim max max_by md5 md5_binary \
    md5_hex md5_number_lower64 md5_number_upper64 median min min_by minute mod mode month monthname months_between \
    next_day nth_value ntile nullif nullifzero nvl nvl2 object_agg object_construct object_construct_keep_null \
    object_delete object_insert object_keys object_pick octet_length parse_ip parse_json parse_url parse_xml \
    percent_rank percentile_cont percentile_disc pi position pow power previous_day quarter radians rank \
    ratio_to_report reduce regexp_count regexp_extract_all regexp_instr regexp_like regexp_replace regexp_substr \
    regexp_substr_all regr_intercept regr_r2 regr_slope repeat replace reverse right rlike round row_number rpad rtrim \
    second sha1 sha1_hex sha2 sha2_binary sha2_hex sign sin sinh skew soundex space split split_part split_to_table \
    sqrt square st_area st_centroid st_contains st_distance st_point startswith stddev stddev_pop stddev_samp \
    strip_null_value strtok strtok_split_to_table strtok_to_array substr substring sum tan tanh time time_from_parts \
    time_slice timeadd timediff timestamp_from_parts timestamp_ltz_from_parts timestamp_ntz_from_parts \
    timestamp_tz_from_parts timestampadd timestampdiff to_array to_binary to_boolean to_char to_date to_decimal \
    to_double to_json to_number to_numeric to_object to_time to_timestamp to_timestamp_ltz to_timestamp_ntz \
    to_timestamp_tz to_varchar to_variant transform translate trim trunc truncate try_base64_decode_binary \
    try_base64_decode_string try_hex_decode_binary try_hex_decode_string try_parse_json try_to_binary try_to_boolean \
    try_to_date try_to_decimal try_to_double try_to_number try_to_numeric try_to_time try_to_timestamp \
    try_to_timestamp_ltz try_to_timestamp_ntz try_to_timestamp_tz typeof unicode upper var_pop var_samp variance \
    variance_pop variance_samp week weekiso weekofyear width_bucket xmlget year yearofweek yearofweekiso zeroifnull";

/// `generator` is not here, nor above: it can run for a time, in place of a number of rows.
pub const TABLES: &str = "flatten split_to_table strtok_split_to_table";
