//! The built-in functions that read only their arguments and the session's settings.
//!
//! `show functions` is no guide, as it calls `now` deterministic. The approximate aggregates depend on how the work
//! was split, so they are not here.

pub const VALUES: &str = "abs acos all_match any_match any_value arbitrary array_agg array_distinct array_except \
    array_intersect array_join array_max array_min array_position array_remove array_sort array_union arrays_overlap \
    asin at_timezone atan atan2 avg bit_count bitwise_and bitwise_not bitwise_or bitwise_xor bool_and bool_or \
    cardinality cbrt ceil ceiling chr coalesce codepoint concat concat_ws contains corr cos cosh count count_if \
    covar_pop covar_samp crc32 cume_dist date date_add date_diff date_format date_parse date_trunc day day_of_month \
    day_of_week day_of_year degrees dense_rank dow doy e element_at every exp filter first_value flatten floor format \
    format_datetime from_base from_base64 from_big_endian_64 from_hex from_iso8601_date from_iso8601_timestamp \
    from_unixtime from_utf8 greatest grouping hamming_distance histogram hour if infinity is_finite is_infinite is_nan \
    json_array_contains json_array_get json_array_length json_extract json_extract_scalar json_format json_parse \
    json_size lag last_day_of_month last_value lead least length levenshtein_distance listagg ln log log10 log2 lower \
    lpad ltrim map map_agg map_concat map_entries map_filter map_from_entries map_keys map_values max max_by md5 \
    millisecond min min_by minute mod month nan none_match normalize nth_value ntile nullif parse_datetime \
    percent_rank pi position pow power quarter radians rank reduce regexp_count regexp_extract regexp_extract_all \
    regexp_like regexp_replace regexp_split repeat replace reverse round row row_number rpad rtrim second sequence \
    sha1 sha256 sha512 sign sin slice split split_part split_to_map sqrt starts_with stddev stddev_pop stddev_samp \
    strpos substr substring sum tan tanh to_base to_base64 to_big_endian_64 to_hex to_iso8601 to_milliseconds \
    to_unixtime to_utf8 transform transform_keys transform_values translate trim truncate try typeof upper url_decode \
    url_encode url_extract_host url_extract_parameter url_extract_path url_extract_query var_pop var_samp variance \
    week week_of_year width_bucket with_timezone xxhash64 year year_of_week yow zip zip_with";

pub const TABLES: &str = "unnest";
