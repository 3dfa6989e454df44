//! The built-in functions that read only their arguments and the settings, in lower case.
//!
//! `system.functions` will not do. It calls `parseDateTimeBestEffort` and `aiEmbed` deterministic, and no aggregate.

const SCALARS: &str = "abs accuratecast accuratecastornull acos adddate addinterval age and array arrayall arrayavg \
    arraycompact arrayconcat arraycount arraycumsum arraydifference arraydistinct arrayelement arrayenumerate \
    arrayenumerateuniq arrayexists arrayfill arrayfilter arrayfirst arrayfirstindex arrayflatten arrayfold \
    arrayintersect arrayjoin arraylast arraymap arraymax arraymin arraypopback arraypopfront arraypushback \
    arraypushfront arrayresize arrayreverse arrayreversesort arrayslice arraysort arraystringconcat arraysum arrayuniq \
    arrayzip ascii asin assumenotnull atan atan2 base64decode base64encode bin bitand bitcount bitnot bitor \
    bitshiftleft bitshiftright bittest bitxor cast _cast cbrt ceil ceiling char char_length cityhash64 coalesce concat \
    concat_ws concatwithseparator cos countequal countmatches countsubstrings crc32 cutquerystring \
    cuttofirstsignificantsubdomain cutwww date date_add date_diff date_sub date_trunc dateadd datediff datename \
    datesub datetrunc day decodeurlcomponent defaultvalueoftypename degrees divide domain domainwithoutwww empty \
    encodeurlcomponent endswith equals exp exp10 exp2 extract extractall extractallgroups extractgroups \
    extracturlparameter farmfingerprint64 farmhash64 floor format formatdatetime formatreadablesize fragment \
    fromunixtimestamp fromunixtimestamp64micro fromunixtimestamp64milli greater greaterorequals greatest grouping \
    halfmd5 has hasall hasany hastoken hex hour if ifnotfinite ifnull ilike indexof initcap intdiv intdivorzero \
    ipv4numtostring ipv4stringtonum isfinite isinfinite isnan isnotdistinctfrom isnotnull isnull isvalidjson \
    json_exists json_query json_value jsonarraylength jsonextract jsonextractarrayraw jsonextractbool jsonextractfloat \
    jsonextractint jsonextractkeys jsonextractkeysandvalues jsonextractraw jsonextractstring jsonextractuint jsonhas \
    jsonlength jsontype least left leftpad length lengthutf8 less lessorequals like ln locate log log10 log2 lower \
    lowerutf8 lpad ltrim makedate makedatetime map mapcontains mapfilter mapfromarrays mapkeys mapvalues match \
    materialize md5 minus minute mod modulo month monthname multiif multiply multisearchany murmurhash3_128 \
    murmurhash3_32 murmurhash3_64 negate not notempty notequals notlike nullif or path pi plus position \
    positioncaseinsensitive pow power protocol quarter querystring radians range regexp_extract regexp_replace \
    regexpextract repeat replace replaceall replaceone replaceregexpall replaceregexpone reverse right rightpad round \
    roundbankers rounddown rpad rtrim second sha1 sha256 sha512 sign sin siphash128 siphash64 splitbychar \
    splitbyregexp splitbystring sqrt startswith substr substring substring_index substringindex substringutf8 tan \
    throwif timediff timeslot timestampadd timestampdiff todayofmonth todayofweek todayofyear tohour toisoweek \
    toisoyear tojsonstring tolastdayofmonth tolastdayofweek tolowcardinality tominute tomonday tomonth tonullable \
    topleveldomain toquarter tosecond tostartofday tostartoffifteenminutes tostartoffiveminutes tostartofhour \
    tostartofinterval tostartofminute tostartofmonth tostartofquarter tostartofsecond tostartofweek tostartofyear \
    totimezone totypename tounixtimestamp tounixtimestamp64micro tounixtimestamp64milli toweek toyear toyearweek \
    toyyyymm toyyyymmdd transform translate trim trimboth trimleft trimright trunc truncate tuple tupleelement unhex \
    upper upperutf8 xor xxh3 xxhash32 xxhash64 year";
/// Each may have one of [`COMBINATORS`] after it.
const AGGREGATES: &str = "any any_value anylast argmax argmin array_agg avg avgweighted bit_and bit_or bit_xor corr \
    count covarpop covarsamp cume_dist dense_rank denserank first_value grouparray groupbitand groupbitor groupconcat \
    groupuniqarray lag laginframe last_value lead leadinframe max maxmap medianexact min minmap nth_value ntile \
    percent_rank percentrank quantileexact quantilesexact rank retention row_number sequencecount sequencematch \
    stddev_pop stddev_samp stddevpop stddevsamp sum sumkahan summap uniq uniqcombined uniqexact var_pop var_samp \
    varpop varsamp windowfunnel";
const COMBINATORS: [&str; 8] = ["", "if", "array", "distinct", "ornull", "ordefault", "state", "merge"];
/// Each has conversions, such as `toInt8OrNull`.
const TYPES: &str = "bool date date32 datetime datetime64 decimal128 decimal256 decimal32 decimal64 fixedstring \
    float32 float64 int128 int16 int256 int32 int64 int8 ipv4 ipv6 string uint128 uint16 uint256 uint32 uint64 uint8 \
    uuid";
const FALLBACKS: [&str; 4] = ["", "ornull", "orzero", "ordefault"];
/// Each has functions such as `addDays` and `toIntervalDay`.
const UNITS: &str = "year quarter month week day hour minute second millisecond microsecond";

pub const TABLES: &str = "generate_series generateseries numbers values zeros";

pub fn functions() -> Vec<String> {
    let aggregates = AGGREGATES.split(' ').flat_map(|name| COMBINATORS.map(|suffix| format!("{name}{suffix}")));
    let conversions = TYPES.split(' ').flat_map(|name| FALLBACKS.map(|suffix| format!("to{name}{suffix}")));
    let of_unit = |unit| [format!("add{unit}s"), format!("subtract{unit}s"), format!("tointerval{unit}")];
    let scalars = SCALARS.split(' ').map(String::from);
    scalars.chain(aggregates).chain(conversions).chain(UNITS.split(' ').flat_map(of_unit)).collect()
}
