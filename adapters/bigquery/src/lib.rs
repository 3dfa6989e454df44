//! The BigQuery dialect. What the warehouse holds is asked of its API, which costs nothing, and not through SQL.

mod changes;
mod copying;
mod incremental;
mod partition;

use rabbet_sdk::serde_json::{Map, Value, json};
use rabbet_sdk::{
    Batch, Dialect, Fault, Finding, Inquiry, Kind, Landing, Load, LoadMethod, Metadata, MethodCall, Plan, Read,
    Reading, Relation, Schema,
};

use self::partition::Partition;

struct BigQuery;

impl Dialect for BigQuery {
    fn metadata(question: &Metadata) -> Option<String> {
        let datasets = |schemas: &[Schema]| -> Vec<_> {
            schemas.iter().map(|schema| json!({"project": schema.database, "dataset": schema.name})).collect()
        };
        Some(api(match question {
            Metadata::Schemas { database } => {
                json!({"method": "datasets", "project": database.as_deref().map(|name| name.trim_matches('`'))})
            }
            Metadata::Relations { schemas } => json!({"method": "contents", "of": datasets(schemas)}),
            Metadata::Catalog { schemas } => json!({"method": "catalog", "of": datasets(schemas)}),
            Metadata::Columns { relation } => json!({"method": "columns", "of": table(relation)}),
            _ => return None,
        }))
    }

    fn upsert(batch: &Batch) -> Result<Plan, Fault> {
        incremental::plan(batch, Self::merge)
    }

    fn first_build(batch: &Batch) -> Result<Plan, Fault> {
        incremental::check(batch)
    }

    /// An empty batch names no partition to replace, but `partitions` does.
    fn empty_batch_is_harmless(strategy: &str, config: &Map<String, Value>) -> bool {
        !matches!(strategy, "insert_overwrite" | "microbatch")
            || incremental::listed_partitions(config).is_ok_and(|listed| listed.is_empty())
    }

    fn widen(current: &str, incoming: &str) -> Option<String> {
        let rank = |name: &str| ["INT64", "NUMERIC", "BIGNUMERIC"].iter().position(|it| name.eq_ignore_ascii_case(it));
        (rank(incoming)? > rank(current)?).then(|| incoming.to_owned())
    }

    fn tokens(inquiry: &Inquiry) -> Finding {
        changes::tokens(inquiry)
    }

    fn read(read: &Read) -> Result<Reading, Fault> {
        Ok(copying::read(read))
    }

    fn land(kind: Kind) -> Result<Landing, Fault> {
        Ok(copying::land(kind))
    }

    fn bulk_load(load: &Load) -> Result<LoadMethod, Fault> {
        Ok(copying::load(load))
    }

    fn call(call: &MethodCall) -> Result<Value, Fault> {
        let raw = call.args.first().or(call.kwargs.get("raw_partition_by"));
        Ok(Partition::read(raw)?.map_or(Value::Null, |partition| partition.for_jinja()))
    }
}

fn api(call: Value) -> String {
    format!("API {call}")
}

fn table(relation: &Relation) -> Value {
    json!({"project": relation.database, "dataset": relation.schema, "table": relation.name})
}

rabbet_sdk::export!(BigQuery);
