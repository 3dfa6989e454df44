//! The built-in functions that are known to give one value and do nothing else.
//!
//! Any other may return a set, or change a setting, so its select item counts even if nothing reads it. A name belongs
//! here only if that holds on every engine that has it.

use std::collections::HashSet;
use std::sync::LazyLock;

const SCALARS: &str = "abs acos age array array_append array_cat array_contains array_length array_position \
    array_remove array_to_string ascii asin atan atan2 btrim cardinality cbrt ceil ceiling char_length \
    character_length chr clock_timestamp coalesce concat concat_ws contains convert_timezone convert_tz cos curdate \
    current_date current_datetime current_localtime current_localtimestamp current_role current_time current_timestamp \
    current_user currentuser curtime date date_add date_bin date_diff date_format date_part date_sub date_trunc \
    dateadd datediff datepart datetime datetime_add datetime_diff datetime_trunc datetrunc day dayname dayofmonth \
    dayofweek dayofyear decode degrees div encode ends_with epoch epoch_ms exp floor format format_date \
    format_timestamp from_utc_timestamp gen_random_uuid generate_uuid generateuuidv4 generateuuidv7 \
    get_current_timestamp getdate greatest hash hex hour if iff ifnull initcap instr isodow json_array \
    json_array_length json_build_array json_build_object json_extract json_extract_path json_extract_path_text \
    json_extract_string json_object json_typeof json_valid jsonb_array_length jsonb_build_array jsonb_build_object \
    jsonb_extract_path jsonb_extract_path_text jsonb_typeof last_day lcase least left len length list_contains \
    list_extract list_filter list_sort list_transform list_value ln localtime localtimestamp log log10 log2 lower lpad \
    ltrim make_date make_interval make_time make_timestamp md5 minute mod month monthname multiif now now64 nullif nvl \
    octet_length pi position pow power quarter radians rand rand64 randcanonical random regexp_extract \
    regexp_full_match regexp_like regexp_match regexp_replace regexp_split_to_array regexp_substr repeat replace \
    reverse right round row row_to_json rpad rtrim safe_divide second session_user sha1 sha2 sha256 sign sin \
    split_part sqrt starts_with statement_timestamp str_split strftime string_split string_to_array strpos strptime \
    struct_extract struct_pack substr substring sysdate systimestamp tan time_bucket timestamp timestamp_add \
    timestamp_diff timestamp_sub timestamp_trunc timestampadd timestampdiff timezone to_char to_date to_days to_hex \
    to_hours to_json to_jsonb to_minutes to_months to_number to_seconds to_timestamp to_timestamp_ltz to_timestamp_ntz \
    to_timestamp_tz to_utc_timestamp to_varchar to_weeks to_years todate todatetime todatetime64 today tostring \
    totimezone transaction_timestamp translate trim trunc try_strptime ucase upper utc_timestamp uuid uuid_string week \
    weekofyear width_bucket year";
const AGGREGATES: &str = "any_value approx_count_distinct arg_max arg_min array_agg avg bit_and bit_or bool_and \
    bool_or corr count count_if count_star covar_pop covar_samp every first group_concat grouping json_agg \
    json_object_agg jsonb_agg jsonb_object_agg last list listagg max max_by median min min_by mode percentile_cont \
    percentile_disc quantile quantile_cont quantile_disc stddev stddev_pop stddev_samp string_agg sum var_pop var_samp \
    variance";

static KNOWN: LazyLock<[HashSet<&str>; 2]> =
    LazyLock::new(|| [SCALARS, AGGREGATES].map(|names| names.split(' ').collect()));

pub enum FunctionKind {
    Scalar,
    Aggregate,
    /// It spreads a struct over several columns.
    Spreading,
    /// It stands for columns that a pattern picks.
    Picking,
    Unknown,
}

impl FunctionKind {
    /// Of a name in lower case.
    pub fn of(name: &str) -> Self {
        let [scalars, aggregates] = &*KNOWN;
        match name {
            "unnest" | "unlist" | "untuple" => Self::Spreading,
            "columns" | "unpack" => Self::Picking,
            _ if scalars.contains(name) => Self::Scalar,
            _ if aggregates.contains(name) => Self::Aggregate,
            _ => Self::Unknown,
        }
    }
}
