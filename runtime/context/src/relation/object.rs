//! A relation as Jinja sees it: attributes, methods, and the mapping that dbt-utils takes it for.

use rabbet_jinja::{Args, DateTime, Error, Method, Object, Result, Value};

use super::{Policy, PolicyChange, Relation, RelationClass, RelationKind, TimeFilter, policy_value};
use crate::added_members::AddedMembers;
use crate::values::{class_name, count, field, getter, given, optional_text, or_none};
use crate::{Json, TimeWindow, unsupported};

const PARTS: [&str; 3] = ["database", "schema", "identifier"];

/// The fields that `to_dict` gives.
const FIELDS: [&str; 11] = [
    "path",
    "type",
    "quote_character",
    "include_policy",
    "quote_policy",
    "dbt_created",
    "limit",
    "event_time_filter",
    "require_alias",
    "catalog",
    "external",
];

impl Relation {
    pub(super) fn class_name(&self) -> String {
        class_name(&self.descriptor.name, "Relation")
    }

    fn class(&self) -> RelationClass {
        RelationClass::new(&self.descriptor, self.rules().quoting)
    }

    fn field(&self, name: &str) -> Option<Value> {
        let is = |kind| Value::from(self.kind == Some(kind));
        Some(match name {
            "database" => self.database.as_deref().into(),
            "schema" => self.schema.as_deref().into(),
            "identifier" | "name" | "table" => self.identifier.as_deref().into(),
            "type" => self.kind.map(RelationKind::as_str).into(),
            "is_table" => is(RelationKind::Table),
            "is_view" => is(RelationKind::View),
            "is_cte" => is(RelationKind::Cte),
            "is_materialized_view" => is(RelationKind::MaterializedView),
            "is_dynamic_table" => is(RelationKind::DynamicTable),
            "is_streaming_table" => is(RelationKind::StreamingTable),
            "is_pointer" => is(RelationKind::PointerTable),
            "is_function" => is(RelationKind::Function),
            "can_be_renamed" => self.is_among(&self.rules().renameable).into(),
            "can_be_replaced" => self.is_among(&self.rules().replaceable).into(),
            "renameable_relations" => Value::list(&self.rules().renameable),
            "replaceable_relations" => Value::list(&self.rules().replaceable),
            "path" => Value::dict(PARTS.map(|part| (part, self.field(part)))),
            "include_policy" => policy_value(self.include),
            "quote_policy" => policy_value(self.quote),
            "quote_character" => self.rules().quote_character.to_string().into(),
            "require_alias" => self.rules().subquery_needs_alias.into(),
            "dbt_created" => self.dbt_created.into(),
            "limit" => self.limit.into(),
            "catalog" => self.catalog.as_deref().into(),
            "external" => self.external.as_deref().into(),
            "information_schema_view" => self.view.as_deref()?.into(),
            "event_time_filter" => Value::from(self.filter.as_ref().map(|filter| {
                Value::dict([
                    ("field_name", Value::from(&filter.column)),
                    ("start", DateTime::utc(filter.window.start).into()),
                    ("end", DateTime::utc(filter.window.end).into()),
                ])
            })),
            _ => return self.constant(name).or_else(|| self.field(self.part_called(name)?)),
        })
    }

    fn constant(&self, name: &str) -> Option<Value> {
        let of_format = self.format.as_ref().and_then(|format| self.rules().formats.get(format)?.get(name));
        let of_database = || self.rules().databases.get(&self.database.as_ref()?.to_lowercase())?.get(name);
        of_format.or_else(of_database).map(Value::from).or_else(|| self.class().constant(name))
    }

    /// The part that the adapter's profile also calls `alias`, as `dataset` for `schema`.
    fn part_called(&self, alias: &str) -> Option<&'static str> {
        let field = self.descriptor.profile.iter().find(|field| field.aliases.iter().any(|it| it == alias))?;
        PARTS.into_iter().find(|part| *part == field.name)
    }

    /// Sets fields by dbt's names. As in dbt, other names change nothing.
    pub(super) fn changed(mut self, changes: Args) -> Result<Value> {
        let ([], [], changes) = changes.bind_rest("incorporate", [], [])?;
        if !changes.positional.is_empty() {
            return Err(Error::new("a relation's fields are set by name, as in `incorporate(type='table')`"));
        }
        for (name, value) in changes.keywords {
            match &*name {
                "path" => self.set_path(&value)?,
                "type" => self.kind = value.given().map(|kind| kind.to_string().parse()).transpose()?,
                "include_policy" => self.include = PolicyChange::of(&value).applied_to(self.include),
                "quote_policy" => self.quote = PolicyChange::of(&value).applied_to(self.quote),
                "table_format" => self.format = value.given().map(|format| format.to_string().to_lowercase()),
                "dbt_created" => self.dbt_created = value.is_true(),
                "limit" => self.limit = value.given().as_ref().map(count).transpose()?,
                "event_time_filter" => self.filter = value.given().as_ref().map(time_filter).transpose()?,
                "catalog" => self.catalog = optional_text(&value, "a relation's catalog")?,
                "external" => self.external = optional_text(&value, "a relation's location")?,
                _ => {}
            }
        }
        Ok(self.checked()?.into())
    }

    fn set_path(&mut self, path: &Value) -> Result<()> {
        for (part, name) in path.pairs()? {
            let slot = match part.as_str() {
                Some("database") => &mut self.database,
                Some("schema") => &mut self.schema,
                Some("identifier") => &mut self.identifier,
                _ => continue,
            };
            *slot = optional_text(&name, &format!("a relation's {part}"))?;
        }
        Ok(())
    }

    fn replace_path(&self, args: Args) -> Result<Value> {
        let ([], names) = args.bind("replace_path", [], PARTS)?;
        let path = Value::dict(PARTS.into_iter().zip(names).filter_map(|(part, name)| Some((part, name?))));
        self.clone().changed(Args::default().with("path", path))
    }

    fn get(&self, args: Args) -> Result<Value> {
        let ([key], [default]) = args.bind("get", ["key"], ["default"])?;
        if key.as_str() == Some("metadata") {
            return Ok(Value::dict([("type", self.class_name())]));
        }
        Ok(or_none(self.item(&key)?.or(default)))
    }

    fn matches(&self, args: Args) -> Result<Value> {
        let ([], wanted) = args.bind("matches", [], PARTS)?;
        let own = [
            (&self.database, self.quote.database),
            (&self.schema, self.quote.schema),
            (&self.identifier, self.quote.identifier),
        ];
        let compared: Vec<_> = (own.into_iter().zip(wanted))
            .filter_map(|((name, quoted), wanted)| Some((name.as_deref(), quoted, given(wanted)?.to_string())))
            .collect();
        if compared.is_empty() {
            return Err(Error::new("matches() needs a database, a schema or an identifier"));
        }
        let folded = |name: &str| name.trim_matches(self.rules().quote_character).to_lowercase();
        let near = compared.iter().all(|(name, _, wanted)| name.is_some_and(|name| folded(name) == folded(wanted)));
        let exact = compared.iter().all(|(name, quoted, wanted)| *name == Some(wanted) || self.dbt_created && !quoted);
        if near && !exact {
            let wanted: Vec<_> = compared.into_iter().map(|(.., wanted)| wanted).collect();
            return Err(Error::new(format!(
                "{} differs from {} only in case or quotes, so it is unclear whether it is the one meant",
                self.render(),
                wanted.join(".")
            )));
        }
        Ok(near.into())
    }

    fn to_dict(&self, args: Args) -> Result<Value> {
        let ([], [omit_none]) = args.bind("to_dict", [], ["omit_none"])?;
        let omit_none = omit_none.is_some_and(|omit| omit.is_true());
        let fields = FIELDS.into_iter().filter_map(|name| Some((name, self.field(name)?)));
        Ok(Value::dict(fields.filter(|(_, value)| !(omit_none && value.is_none()))))
    }
}

/// What a relation's `event_time_filter` gave, or a mapping like it.
fn time_filter(filter: &Value) -> Result<TimeFilter> {
    let lacking = || Error::new("an `event_time_filter` needs a `field_name`, and datetimes as its `start` and `end`");
    let moment =
        |name| field(filter, name).as_ref().and_then(Value::downcast::<DateTime>).ok_or_else(lacking)?.timestamp();
    let column = field(filter, "field_name").ok_or_else(lacking)?.to_string();
    Ok(TimeFilter { column, window: TimeWindow { start: moment("start")?, end: moment("end")? } })
}

fn policy_from(args: Args, function: &str, policy: Policy) -> Result<Policy> {
    let ([], settings) = args.bind(function, [], PARTS)?;
    let [database, schema, identifier] = settings.map(|setting| given(setting).map(|setting| setting.is_true()));
    Ok(PolicyChange { database, schema, identifier }.applied_to(policy))
}

fn function_config(model: &Value) -> Option<Value> {
    field(model, "resource_type").filter(|kind| kind.as_str() == Some("function"))?;
    let config = field(model, "config")?;
    let settings = ["type", "runtime_version", "entry_point"].map(|name| (name, field(&config, name)));
    Some(Value::dict(settings.into_iter().chain([("language", field(model, "language"))])))
}

impl Relation {
    fn added_members(&self) -> AddedMembers<'_> {
        AddedMembers { owner: "relation", names: &self.rules().members }
    }
}

impl Object for Relation {
    fn type_name(&self) -> &str {
        "Relation"
    }

    fn is_unsupported(&self, name: &str) -> bool {
        unsupported::RELATION.has(name) || self.descriptor.unsupported.relation.iter().any(|it| it == name)
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        self.field(name)
            .map_or_else(|| self.added_members().attr(name, || self.clone().into()), |field| Ok(Some(field)))
    }

    fn method(&self, name: &str) -> Option<Method> {
        Some(match name {
            "render" => getter(Self::render),
            "render_limited" => getter(Self::limited),
            "without_identifier" => getter(Self::without_identifier),
            "information_schema_only" => getter(|this: &Self| this.information_schema(None)),
            "relation_max_name_length" => {
                let most = self.rules().max_name_length?;
                getter(move |_: &Self| most)
            }
            "get" => Method::new(Self::get),
            "matches" => Method::new(Self::matches),
            "to_dict" => Method::new(Self::to_dict),
            "replace_path" => Method::new(Self::replace_path),
            "incorporate" | "replace" => Method::new(|this: &Self, args| this.clone().changed(args)),
            "include" => Method::new(|this: &Self, args| {
                Ok(Self { include: policy_from(args, "include", this.include)?, ..this.clone() }.into())
            }),
            "quote" => Method::new(|this: &Self, args| {
                Ok(Self { quote: policy_from(args, "quote", this.quote)?, ..this.clone() }.into())
            }),
            "quoted" => Method::new(|this: &Self, args| {
                let ([name], []) = args.bind("quoted", ["identifier"], [])?;
                Ok(this.rules().quote(&name.to_string()).into())
            }),
            "information_schema" => Method::new(|this: &Self, args| {
                let ([], [view]) = args.bind("information_schema", [], ["view_name"])?;
                Ok(this.information_schema(view.and_then(|view| view.as_str().map(str::to_owned))).into())
            }),
            "render_event_time_filtered" => Method::new(|this: &Self, args| {
                let ([], [source]) = args.bind("render_event_time_filtered", [], ["rendered"])?;
                Ok(this.filtered(given(source).map_or_else(|| this.render(), |source| source.to_string())).into())
            }),
            "get_function_config" => Method::new(|_: &Self, args| {
                let ([model], []) = args.bind("get_function_config", ["model"], [])?;
                Ok(function_config(&model).into())
            }),
            "get_function_macro_name" => Method::new(|_: &Self, args| {
                let ([config], []) = args.bind("get_function_macro_name", ["config"], [])?;
                Ok(format!("{}_function_{}", config.attr("type")?, config.attr("language")?).into())
            }),
            _ => match RelationClass::function(name) {
                Some(function) => Method::new(move |this: &Self, args| function(&this.class(), args)),
                None => self.added_members().method(name).or_else(|| {
                    let value = self.constant(&format!("{name}()"))?;
                    Some(getter(move |_: &Self| value.clone()))
                })?,
            },
        })
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        Ok(key.as_str().and_then(|name| self.field(name)))
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        Ok(self.item(key)?.is_some())
    }

    fn is_mapping(&self) -> bool {
        true
    }

    fn str(&self) -> String {
        self.to_string()
    }

    fn repr(&self) -> String {
        format!("{self:?}")
    }

    fn equals(&self, other: &Value) -> bool {
        other.downcast::<Self>() == Some(self)
    }

    fn hash_key(&self) -> Option<String> {
        Some(self.render())
    }

    fn to_json(&self) -> Option<Json> {
        Some(self.to_string().into())
    }
}
