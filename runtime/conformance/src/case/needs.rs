//! What an adapter declares, and whether that is enough for a case.

use rabbet_contract::{Column, Descriptor, Kind, OriginColumn, ProofQuestion, Read, Relation};
use rabbet_plugin::{Adapter, Interface};
use rabbet_report::{Diagnostic, Heading};
use serde_json::{Value, json};

use super::Case;

/// The descriptor's `capabilities`, with a few more facts beside them.
pub struct Traits(Value);

impl Traits {
    pub fn of(descriptor: &Descriptor) -> Self {
        let mut traits = json!(descriptor.capabilities);
        traits["schemas"] = descriptor.relations.include.schema.into();
        traits["max_name_length"] = descriptor.relations.max_name_length.into();
        traits["parser"] = descriptor.proof.parser.as_deref().into();
        (traits["proof"], traits["extracts"]) = (false.into(), false.into());
        Self(traits)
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
        let proof = descriptor.capabilities.transactional_ddl
            && descriptor.proof.parser.is_some()
            && adapter.exports(Interface::Proof)?
            && !code.proof(&ProofQuestion::Surroundings).is_ok_and(|statements| statements.is_empty());
        let mut traits = Self::of(descriptor);
        (traits.0["proof"], traits.0["extracts"]) = (proof.into(), extracts.into());
        Ok(traits)
    }

    pub fn as_json(&self) -> &Value {
        &self.0
    }

    pub fn has(&self, name: &str) -> bool {
        meets(&self.0[name], &true.into())
    }

    pub fn has_strategy(&self, name: &str) -> bool {
        meets(&self.0["strategies"], &name.into())
    }

    /// What the case needs and the adapter does not declare. It is an error to need what no adapter can declare.
    pub fn lack(&self, case: &Case) -> Result<Option<String>, String> {
        let mut lacking = Vec::new();
        for (name, wanted) in &case.needs {
            let declared = self.0.get(name).ok_or_else(|| format!("no capability is named `{name}`"))?;
            lacking.extend((!meets(declared, wanted)).then(|| format!("{name}: {wanted}")));
        }
        if !case.strategies.is_empty() && !case.strategies.iter().any(|name| self.has_strategy(name)) {
            lacking.push(format!("the strategy {}", case.strategies.join(" or ")));
        }
        Ok((!lacking.is_empty()).then(|| format!("needs {}", lacking.join(", "))))
    }
}

fn meets(declared: &Value, wanted: &Value) -> bool {
    match (declared, wanted) {
        (_, Value::Bool(wanted)) => !matches!(declared, Value::Null | Value::Bool(false)) == *wanted,
        (_, Value::Array(all)) => all.iter().all(|one| meets(declared, one)),
        (_, Value::Object(entries)) => entries.iter().all(|(key, one)| meets(&declared[key], one)),
        (Value::Array(listed), _) => listed.contains(wanted),
        _ => declared == wanted,
    }
}
