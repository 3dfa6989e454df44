//! What an adapter declares, and whether that is enough for a case.

use rabbet_contract::{Column, Descriptor, Kind, Microbatch, OriginColumn, ProofQuestion, Read, Relation, Strategy};
use rabbet_plugin::{Adapter, Interface, capabilities_by_name};
use rabbet_report::{Diagnostic, Heading};
use serde_json::Value;

use super::Case;

pub struct Declared {
    pub microbatch: Microbatch,
    strategies: Vec<Strategy>,
    /// The descriptor's `capabilities` and `conformance`, with a few more facts beside them.
    by_name: Value,
}

impl Declared {
    pub fn of(descriptor: &Descriptor) -> Self {
        let mut declared = capabilities_by_name(&descriptor.capabilities, &descriptor.conformance);
        declared["schemas"] = descriptor.relations.include.schema.into();
        declared["max_name_length"] = descriptor.relations.max_name_length.into();
        declared["parser"] = descriptor.proof.parser.as_deref().into();
        (declared["proof"], declared["extracts"]) = (false.into(), false.into());
        declared["validate"] = false.into();
        let capabilities = &descriptor.capabilities;
        Self { microbatch: capabilities.microbatch, strategies: capabilities.strategies.clone(), by_name: declared }
    }

    /// Also asks the adapter's code what it offers. Only a refusal counts as a lack: a crash must fail the cases.
    pub fn of_adapter(adapter: &Adapter) -> Result<Self, Diagnostic> {
        let (descriptor, mut code) = (adapter.descriptor(), adapter.instance());
        let is_refusal = |error: Option<Diagnostic>| error.is_some_and(|error| error.heading == Heading::Compilation);
        let column = Column { name: "id".into(), sql: "id".into(), data_type: "integer".into() };
        let read = Read {
            relation: Relation { name: "copied".into(), ..Relation::default() },
            columns: vec![OriginColumn { base_type: column.data_type.clone(), column, ..OriginColumn::default() }],
            same_adapter: false,
        };
        let extracts = adapter.exports(Interface::Copying)?
            && !is_refusal(code.read(&read).err())
            && !is_refusal(code.land(&[Kind::Text]).err());
        let in_transaction = descriptor.capabilities.transactional_ddl
            && adapter.exports(Interface::Proof)?
            && !code.proof(&ProofQuestion::Surroundings).is_ok_and(|statements| statements.is_empty());
        let proof = descriptor.proof.parser.is_some() && (in_transaction || descriptor.proof.survey.is_some());
        let mut declared = Self::of(descriptor);
        (declared.by_name["proof"], declared.by_name["extracts"]) = (proof.into(), extracts.into());
        let mut macros = adapter.lineage().flat_map(|it| it.macros());
        declared.by_name["validate"] = macros.any(|file| file.text.contains("__rabbet_describe_query")).into();
        Ok(declared)
    }

    pub fn as_json(&self) -> &Value {
        &self.by_name
    }

    pub fn has(&self, name: &str) -> bool {
        meets(&self.by_name[name], &true.into())
    }

    pub fn has_strategy(&self, strategy: &Strategy) -> bool {
        self.strategies.contains(strategy)
    }

    /// What the case needs and the adapter does not declare. It is an error to need what no adapter can declare.
    pub fn lack(&self, case: &Case) -> Result<Option<String>, String> {
        let mut lacking = Vec::new();
        for (name, wanted) in &case.needs {
            let value = self.by_name.get(name).ok_or_else(|| format!("no capability is named `{name}`"))?;
            lacking.extend((!meets(value, wanted)).then(|| format!("{name}: {wanted}")));
        }
        if !case.strategies.is_empty() && !case.strategies.iter().any(|strategy| self.has_strategy(strategy)) {
            let names: Vec<_> = case.strategies.iter().map(Strategy::as_str).collect();
            lacking.push(format!("the strategy {}", names.join(" or ")));
        }
        Ok((!lacking.is_empty()).then(|| format!("needs {}", lacking.join(", "))))
    }
}

fn meets(declared: &Value, wanted: &Value) -> bool {
    match (declared, wanted) {
        (_, Value::Bool(wanted)) => matches!(declared, Value::Null | Value::Bool(false)) != *wanted,
        (_, Value::Array(all)) => all.iter().all(|one| meets(declared, one)),
        (_, Value::Object(entries)) => entries.iter().all(|(key, one)| meets(&declared[key], one)),
        (Value::Array(listed), _) => listed.contains(wanted),
        _ => declared == wanted,
    }
}
