//! The named selectors of `selectors.yml`.

use rabbet_report::{Diagnostic, Event, Location, Result};
use serde_json::{Map, Value};

use super::method::Method;
use super::spec::{Criterion, Expression, GraphOperators, IndirectSelection, Operator, RawCriterion, Set, Spec};
use super::wildcard::matches;

const FILE: &str = "selectors.yml";

#[derive(Clone, Debug)]
pub struct Selectors {
    named: Vec<Selector>,
    indirect: IndirectSelection,
}

#[derive(Clone, Debug)]
struct Selector {
    name: String,
    is_default: bool,
    spec: Spec,
}

impl Selectors {
    /// Reads the whole of `selectors.yml`, with its Jinja rendered; null if there is no such file.
    /// `indirect` is the value of `--indirect-selection`.
    pub fn parse(file: &Value, indirect: IndirectSelection) -> Result<Self> {
        let mut selectors = Self { named: Vec::new(), indirect };
        let entries = match file.get("selectors") {
            Some(Value::Array(entries)) => entries.as_slice(),
            None if file.is_null() || file.as_object().is_some_and(Map::is_empty) => &[],
            _ => return Err(Diagnostic::runtime("the file needs a list under `selectors:`").at(Location::file(FILE))),
        };
        for entry in entries {
            let selector = selectors.selector(entry).map_err(|error| error.at(Location::file(FILE)))?;
            selectors.named.push(selector);
        }
        Ok(selectors)
    }

    /// What the flags ask for: the named selector, else `select` less `exclude`, else the default selector, else all.
    pub fn choose(&self, select: &[String], exclude: &[String], selector: Option<&str>) -> Result<Spec> {
        self.resolved(&self.chosen(select, exclude, selector)?, &[])
    }

    fn chosen(&self, select: &[String], exclude: &[String], selector: Option<&str>) -> Result<Spec> {
        if let Some(name) = selector {
            return self.named(name);
        }
        match self.named.iter().find(|selector| selector.is_default) {
            Some(Selector { name, spec, .. }) if select.is_empty() && exclude.is_empty() => {
                Event::DefaultSelector { name: name.clone() }.emit();
                Ok(spec.clone())
            }
            _ => Spec::from_flags(select, exclude, self.indirect),
        }
    }

    /// Puts the selectors that each `selector:` names in its place. `within` are those that led here.
    fn resolved(&self, spec: &Spec, within: &[&str]) -> Result<Spec> {
        let expression = match &*spec.0 {
            Expression::Criterion(Criterion { method: Method::Selector, value, relatives, .. }) => {
                let found = self.named.iter().filter(|selector| matches(value, &selector.name)).map(|selector| {
                    let path = [within, &[selector.name.as_str()]].concat();
                    if within.contains(&selector.name.as_str()) {
                        let problem = format!("selectors refer to each other in a cycle: {}", path.join(" -> "));
                        return Err(Diagnostic::runtime(problem).at(Location::file(FILE)));
                    }
                    self.resolved(&selector.spec, &path)
                });
                let found = found.collect::<Result<Vec<_>>>()?;
                if found.is_empty() {
                    return Err(self.unknown(value));
                }
                Expression::Named(Spec::set(Operator::Union, found), *relatives)
            }
            Expression::Set(set) => {
                let parts = set.parts.iter().map(|part| self.resolved(part, within)).collect::<Result<_>>()?;
                Expression::Set(Set { parts, typed: set.typed.clone(), ..*set })
            }
            _ => return Ok(spec.clone()),
        };
        Ok(Spec(expression.into()))
    }

    fn named(&self, name: &str) -> Result<Spec> {
        let found = self.named.iter().rfind(|selector| selector.name == name);
        found.map(|selector| selector.spec.clone()).ok_or_else(|| self.unknown(name))
    }

    fn unknown(&self, name: &str) -> Diagnostic {
        Diagnostic::runtime(format!("no selector is named `{name}`"))
            .hint(format!("define it in `{FILE}`"))
            .suggest(name, self.named.iter().map(|selector| selector.name.as_str()))
    }

    fn selector(&self, entry: &Value) -> Result<Selector> {
        let (Some(name), Some(definition)) = (entry["name"].as_str(), entry.get("definition")) else {
            return Err(Diagnostic::runtime("each selector needs a `name` and a `definition`"));
        };
        let read = || {
            let is_default = switch(entry, "default")?;
            if let Some(other) = self.named.iter().find(|other| is_default && other.is_default) {
                return Err(Diagnostic::runtime(format!("`{}` is the default selector already", other.name)));
            }
            Ok(Selector { name: name.to_owned(), is_default, spec: self.definition(definition)? })
        };
        read().map_err(|error| error.about(format!("selector {name}")))
    }

    fn definition(&self, definition: &Value) -> Result<Spec> {
        let fields = match definition {
            Value::String(text) => return RawCriterion::of(text).check(self.indirect),
            Value::Object(fields) => fields,
            other => return Err(Diagnostic::runtime(format!("a definition is text or a map, not `{other}`"))),
        };
        for (key, operator) in [("union", Operator::Union), ("intersection", Operator::Intersection)] {
            if fields.contains_key(key) {
                if fields.len() > 1 {
                    let error = Diagnostic::runtime(format!("`{key}` must be the only key of its map"));
                    return Err(error.hint("to leave nodes out, add `- exclude: [...]` to its list"));
                }
                return self.combination(operator, list(definition, key)?);
            }
        }
        let included = self.criterion(definition)?;
        match fields.get("exclude") {
            Some(_) => self.without(included, definition),
            None => Ok(included),
        }
    }

    fn combination(&self, operator: Operator, entries: &[Value]) -> Result<Spec> {
        // As in dbt, an entry with `exclude` subtracts from the whole list, and adds nothing to it.
        let (exclusions, parts): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry.get("exclude").is_some());
        let combined = Spec::set(operator, parts.into_iter().map(|part| self.definition(part)).collect::<Result<_>>()?);
        match exclusions[..] {
            [] => Ok(combined),
            [holder] => self.without(combined, holder),
            _ => Err(Diagnostic::runtime("a list has more than one `exclude`").hint("join them into one")),
        }
    }

    fn without(&self, included: Spec, holder: &Value) -> Result<Spec> {
        let excluded = list(holder, "exclude")?.iter().map(|part| self.definition(part)).collect::<Result<_>>()?;
        Ok(Spec::set(Operator::Difference, vec![included, Spec::set(Operator::Union, excluded)]))
    }

    fn criterion(&self, definition: &Value) -> Result<Spec> {
        let only_entry = definition.as_object().filter(|fields| fields.len() == 1).and_then(|map| map.iter().next());
        let (method, value) = match (only_entry, definition["method"].as_str(), definition.get("value")) {
            (Some((method, value)), ..) => (method.as_str(), value),
            (None, Some(method), Some(value)) => (method, value),
            _ => return Err(Diagnostic::runtime(format!("`{definition}` needs a `method` and a `value`"))),
        };
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let relatives = GraphOperators {
            childrens_parents: switch(definition, "childrens_parents")?,
            parents_depth: depth(definition, "parents")?,
            children_depth: depth(definition, "children")?,
        };
        let indirect = definition["indirect_selection"].as_str().map_or(Ok(self.indirect), str::parse)?;
        RawCriterion { method, value: &value, relatives }.check(indirect)
    }
}

fn list<'a>(holder: &'a Value, key: &str) -> Result<&'a [Value]> {
    holder[key].as_array().map(Vec::as_slice).ok_or_else(|| Diagnostic::runtime(format!("`{key}` takes a list")))
}

fn switch(holder: &Value, key: &str) -> Result<bool> {
    match &holder[key] {
        Value::Null => Ok(false),
        Value::Bool(value) => Ok(*value),
        Value::String(text) if text.eq_ignore_ascii_case("true") => Ok(true),
        Value::String(text) if text.eq_ignore_ascii_case("false") => Ok(false),
        other => Err(Diagnostic::runtime(format!("`{key}` is true or false, not {other}"))),
    }
}

/// How far `parents` or `children` reaches. As in dbt, a depth of 0 has no limit.
fn depth(holder: &Value, direction: &str) -> Result<usize> {
    if !switch(holder, direction)? {
        return Ok(0);
    }
    let key = format!("{direction}_depth");
    let steps = match &holder[&key] {
        Value::Null => Some(0),
        Value::String(digits) => digits.parse().ok(),
        other => other.as_u64().and_then(|steps| usize::try_from(steps).ok()),
    };
    let steps = steps.ok_or_else(|| Diagnostic::runtime(format!("`{key}` is a whole number, not {}", holder[&key])))?;
    Ok(if steps == 0 { usize::MAX } else { steps })
}
