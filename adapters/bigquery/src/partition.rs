//! The `partition_by` config.

use rabbet_sdk::Fault;
use rabbet_sdk::serde_json::{Value, json};

const KEYS: [&str; 6] =
    ["field", "data_type", "granularity", "range", "time_ingestion_partitioning", "copy_partitions"];

pub const INGESTION_TIME: &str = "_PARTITIONTIME";

pub struct Partition {
    pub field: String,
    pub data_type: String,
    pub granularity: String,
    /// Start, end and interval, for whole numbers.
    range: Option<[i64; 3]>,
    pub copies: bool,
    /// Whether the field's values are stored as each row's time of ingestion, and not in a column.
    pub is_ingestion_time: bool,
}

impl Partition {
    pub fn read(config: Option<&Value>) -> Result<Option<Self>, Fault> {
        let Some(config) = config.filter(|config| !config.is_null()) else { return Ok(None) };
        let wrong = |what: &str| {
            Fault::new(format!("`partition_by` {what}")).hint("for example: {field: created_at, data_type: timestamp}")
        };
        let field = config["field"].as_str().ok_or_else(|| wrong("must be a mapping with a `field`"))?.to_owned();
        if let Some(key) = config.as_object().and_then(|map| map.keys().find(|key| !KEYS.contains(&key.as_str()))) {
            return Err(wrong(&format!("has no `{key}`")));
        }
        let word = |key: &str, allowed: [&str; 4]| match config[key].as_str().map(str::to_lowercase) {
            None if config[key].is_null() => Ok(allowed[0].to_owned()),
            Some(word) if allowed.contains(&word.as_str()) => Ok(word),
            _ => Err(wrong(&format!("needs a `{key}` that is one of: {}", allowed.join(", ")))),
        };
        let data_type = word("data_type", ["date", "timestamp", "datetime", "int64"])?;
        let granularity = word("granularity", ["day", "hour", "month", "year"])?;
        let number = |key: &str| config["range"][key].as_i64().or_else(|| config["range"][key].as_str()?.parse().ok());
        let range = match ["start", "end", "interval"].map(number) {
            _ if data_type != "int64" => None,
            [Some(start), Some(end), Some(interval @ 1..)] => Some([start, end, interval]),
            _ => return Err(wrong("needs a `range` with a `start`, an `end` and an `interval` for `int64`")),
        };
        let [copies, is_ingestion_time] =
            ["copy_partitions", "time_ingestion_partitioning"].map(|key| config[key] == true);
        if is_ingestion_time && range.is_some() {
            return Err(wrong("cannot have both `time_ingestion_partitioning` and `int64`"));
        }
        Ok(Some(Self { field, data_type, granularity, range, copies, is_ingestion_time }))
    }

    /// What the table is partitioned on.
    pub fn column(&self) -> &str {
        if self.is_ingestion_time { INGESTION_TIME } else { &self.field }
    }

    pub fn column_type(&self) -> &str {
        if self.is_ingestion_time { "timestamp" } else { &self.data_type }
    }

    /// The first value of the partition that a row of `alias` lies in.
    pub fn of(&self, alias: &str) -> String {
        self.floor(&format!("{alias}.{}", self.column()))
    }

    /// The same for a value that the user wrote, which may be of any type that a time can be cast from.
    pub fn around(&self, value: &str) -> String {
        match self.range {
            Some(_) => self.floor(&format!("({value})")),
            None => self.floor(&format!("cast(cast({value} as timestamp) as {})", self.column_type())),
        }
    }

    fn floor(&self, value: &str) -> String {
        match (self.range, self.column_type(), self.granularity.as_str()) {
            (Some([_, _, 1]), ..) => value.to_owned(),
            (Some([start, _, interval]), ..) => format!("({value} - mod({value} - ({start}), {interval}))"),
            (None, "date", "day") => format!("date({value})"),
            (None, data_type, granularity) => format!("{data_type}_trunc({value}, {granularity})"),
        }
    }

    /// What follows `partition by`.
    fn clause(&self) -> String {
        match self.range {
            Some([start, end, step]) => format!("range_bucket({}, generate_array({start}, {end}, {step}))", self.field),
            None if self.is_ingestion_time && self.granularity == "day" => "_PARTITIONDATE".into(),
            None if self.data_type == "date" && self.granularity == "day" => self.field.clone(),
            None => self.floor(self.column()),
        }
    }

    pub fn for_jinja(&self) -> Value {
        json!({
            "field": self.field,
            "data_type": self.data_type,
            "granularity": self.granularity,
            "range": self.range.map(|[start, end, interval]| json!({"start": start, "end": end, "interval": interval})),
            "time_ingestion_partitioning": self.is_ingestion_time,
            "copy_partitions": self.copies,
            "clause": self.clause(),
        })
    }
}
