//! The name of a table or view. How it prints comes from the adapter's descriptor alone.

mod alias;
mod class;
mod file_source;
mod object;
mod policy;

use std::fmt;
use std::sync::Arc;

use rabbet_contract::{Descriptor, RelationRules};
use rabbet_jinja::{DateTime, Value};
use rabbet_report::{Diagnostic, Result};

pub(crate) use self::class::RelationClass;
pub(crate) use self::file_source::file_location;
pub(crate) use self::policy::policy_value;
pub use self::policy::{Policy, PolicyChange, RelationKind};
use crate::TimeWindow;

/// What an ephemeral model's name gets in front, as a CTE.
pub const CTE_PREFIX: &str = "__dbt__cte__";

/// `Display` gives what a query reads from, with any limit or time filter; [`Relation::render`] gives the name.
#[derive(Clone)]
pub struct Relation {
    pub database: Option<String>,
    pub schema: Option<String>,
    pub identifier: Option<String>,
    pub kind: Option<RelationKind>,
    /// How a table is stored, in lower case, where the warehouse has several ways.
    pub format: Option<String>,
    pub include: Policy,
    pub quote: Policy,
    /// Whether this run made it, so that its unquoted parts match in any case.
    pub dbt_created: bool,
    pub(crate) limit: Option<usize>,
    pub(crate) filter: Option<TimeFilter>,
    /// SQL that is read in place of the name, such as a file's path.
    pub(crate) external: Option<String>,
    pub(crate) catalog: Option<String>,
    /// A fourth part, for the views of an information schema.
    view: Option<String>,
    descriptor: Arc<Descriptor>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct TimeFilter {
    pub column: String,
    pub window: TimeWindow,
}

impl Relation {
    /// A relation of no kind, quoted as the adapter does by default.
    pub fn new(
        descriptor: &Arc<Descriptor>,
        database: Option<&str>,
        schema: Option<&str>,
        identifier: Option<&str>,
    ) -> Self {
        Self {
            database: database.map(str::to_owned),
            schema: schema.map(str::to_owned),
            identifier: identifier.map(str::to_owned),
            kind: None,
            format: None,
            include: descriptor.relations.include,
            quote: descriptor.relations.quoting,
            dbt_created: false,
            limit: None,
            filter: None,
            external: None,
            catalog: None,
            view: None,
            descriptor: descriptor.clone(),
        }
    }

    /// The CTE that stands for an ephemeral model.
    pub fn cte(descriptor: &Arc<Descriptor>, identifier: &str) -> Self {
        let mut cte = Self::new(descriptor, None, None, Some(&format!("{CTE_PREFIX}{identifier}")));
        cte.quote.identifier = false;
        cte.with_kind(RelationKind::Cte)
    }

    /// The relation that a Jinja value holds.
    pub fn of(value: &Value) -> Result<Self> {
        value.downcast::<Self>().cloned().ok_or_else(|| {
            Diagnostic::compilation(format!("a relation is needed here, not {} {}", value.type_name(), value.repr()))
                .hint("get one from ref(), source(), this or api.Relation.create()")
        })
    }

    pub fn with_kind(self, kind: RelationKind) -> Self {
        Self { kind: Some(kind), ..self }
    }

    /// The schema that holds this relation.
    pub fn without_identifier(&self) -> Self {
        Self { identifier: None, include: Policy { identifier: false, ..self.include }, ..self.clone() }
    }

    /// The included parts, quoted by policy and joined with dots.
    pub fn render(&self) -> String {
        if let Some(external) = &self.external {
            return external.clone();
        }
        let parts = [
            (&self.database, self.include.database, self.quote.database),
            (&self.schema, self.include.schema, self.quote.schema),
            (&self.identifier, self.include.identifier, self.quote.identifier),
            (&self.view, true, false),
        ];
        let printed = parts.into_iter().filter_map(|(name, included, quoted)| {
            let name = name.as_ref().filter(|_| included)?;
            Some(if quoted { self.rules().quote(name) } else { name.clone() })
        });
        printed.collect::<Vec<_>>().join(".")
    }

    /// Fails if the warehouse would cut the name short. One of no kind may be any length: nothing is built under it.
    pub fn checked(self) -> Result<Self> {
        match (&self.identifier, self.kind, self.rules().max_name_length) {
            (Some(name), Some(kind), Some(most)) if name.len() > most && kind != RelationKind::Cte => {
                Err(Diagnostic::runtime(format!("Relation name '{name}' is longer than {most} characters"))
                    .hint("give it a shorter `alias`; a letter outside ASCII counts as two or more"))
            }
            _ => Ok(self),
        }
    }

    fn rules(&self) -> &RelationRules {
        &self.descriptor.relations
    }

    fn is_among(&self, kinds: &[String]) -> bool {
        self.kind.is_some_and(|kind| kinds.iter().any(|listed| listed == kind.as_str()))
    }

    fn information_schema(&self, view: Option<String>) -> Self {
        Self {
            include: Policy { database: self.database.is_some(), schema: false, identifier: true },
            quote: Policy { identifier: false, ..self.quote },
            view,
            ..Self::new(&self.descriptor, self.database.as_deref(), None, Some("INFORMATION_SCHEMA"))
        }
        .with_kind(RelationKind::View)
    }

    fn limited(&self) -> String {
        let name = self.render();
        match self.limit {
            None => name,
            Some(0) => self.subquery(&format!("{name} where false limit 0"), alias::LIMITED),
            Some(rows) => self.subquery(&format!("{name} limit {rows}"), alias::LIMITED),
        }
    }

    fn filtered(&self, source: String) -> String {
        let Some(TimeFilter { column, window }) = &self.filter else { return source };
        let [start, end] = [window.start, window.end].map(|moment| match DateTime::utc(moment) {
            time if self.rules().times_without_offset => Value::from(DateTime::naive(time.local)),
            time => Value::from(time),
        });
        let wrapped = |around: &Option<String>, sql: &str| {
            rabbet_sql::split_at_placeholders(around.as_deref().unwrap_or("?"), &self.descriptor.syntax).join(sql)
        };
        let [start, end] = [start, end].map(|time| wrapped(&self.rules().time_bound, &format!("'{time}'")));
        let column = wrapped(&self.rules().time_column, column);
        self.subquery(&format!("{source} where {column} >= {start} and {column} < {end}"), alias::FILTERED)
    }

    fn subquery(&self, from: &str, alias_prefix: &str) -> String {
        match self.identifier.as_deref().filter(|_| self.rules().subquery_needs_alias) {
            Some(name) => format!("(select * from {from}) {}", alias::generated(alias_prefix, name)),
            None => format!("(select * from {from})"),
        }
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Some(RelationKind::Function) => f.write_str(&self.render()),
            _ => f.write_str(&self.filtered(self.limited())),
        }
    }
}

impl fmt::Debug for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{} {}>", self.class_name(), self.render())
    }
}

impl PartialEq for Relation {
    fn eq(&self, other: &Self) -> bool {
        (&self.database, &self.schema, &self.identifier, &self.view, self.kind, &self.external)
            == (&other.database, &other.schema, &other.identifier, &other.view, other.kind, &other.external)
            && (self.include, self.quote, self.dbt_created, self.limit, &self.filter)
                == (other.include, other.quote, other.dbt_created, other.limit, &other.filter)
    }
}
