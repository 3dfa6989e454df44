//! The context's pure functions on data: JSON, YAML, sets, `zip` and hashes.

use md5::{Digest, Md5};
use rabbet_files::yaml::{self, Yaml};
use rabbet_jinja::{Args, Date, DateTime, Dict, Error, Generator, JsonStyle, Result, Set, Value, View};
use rabbet_jinja::{json_dumps, json_loads};

use crate::values::{is_set, or_none, text};

pub(super) fn function(name: &str) -> Option<Value> {
    Some(match name {
        "fromjson" => Value::function("fromjson", |args| {
            let ([json], [default]) = args.bind("fromjson", ["string"], ["default"])?;
            let json = text(&json, "the argument of fromjson()")?;
            let is_pythons_own = || json_loads(&json.replace("NaN", "0").replace("Infinity", "0")).is_ok();
            match json_loads(&json) {
                Err(_) if is_pythons_own() => Err(Error::new("NaN and Infinity are not supported in fromjson()")),
                loaded => Ok(loaded.unwrap_or_else(|_| or_none(default))),
            }
        }),
        "tojson" => Value::function("tojson", |args| {
            let ([value], [_, sort_keys]) = args.bind("tojson", ["value"], ["default", "sort_keys"])?;
            Ok(json_dumps(&value, &JsonStyle { sort_keys: is_set(sort_keys), ..JsonStyle::default() })?.into())
        }),
        "fromyaml" => Value::function("fromyaml", |args| {
            let ([source], [default]) = args.bind("fromyaml", ["value"], ["default"])?;
            let parsed = source.as_str().and_then(|source| from_yaml(&yaml::parse(source, "fromyaml()").ok()?));
            let is_written = |tag: &&str| parsed.is_none() && source.as_str().is_some_and(|it| it.contains(tag));
            if let Some(tag) = ["!!set", "!!binary", "!!omap", "!!pairs"].into_iter().find(is_written) {
                return Err(Error::new(format!("the tag `{tag}` is not supported in fromyaml()")));
            }
            Ok(or_none(parsed.or(default)))
        }),
        "toyaml" => Value::function("toyaml", |args| {
            let ([value], [default, sort_keys]) = args.bind("toyaml", ["value"], ["default", "sort_keys"])?;
            // Fails for a value that is too large to copy.
            value.to_json()?;
            let dumped = to_yaml(&value, 0).and_then(|node| yaml::dump(&node, is_set(sort_keys)).ok());
            Ok(or_none(dumped.map(Value::from).or(default)))
        }),
        "set" => Value::function("set", |args| {
            let ([items], [default]) = args.bind("set", ["value"], ["default"])?;
            Ok(set(&items).unwrap_or_else(|_| or_none(default)))
        }),
        "set_strict" => Value::function("set_strict", |args| {
            let ([items], []) = args.bind("set_strict", ["value"], [])?;
            set(&items)
        }),
        "zip" => Value::function("zip", |mut args| {
            let default = args.take_keyword("default");
            Ok(zip(args).unwrap_or_else(|_| or_none(default)))
        }),
        "zip_strict" => Value::function("zip_strict", zip),
        "diff_of_two_dicts" => Value::function("diff_of_two_dicts", diff_of_two_dicts),
        "local_md5" => Value::function("local_md5", |args| {
            let ([value], []) = args.bind("local_md5", ["value"], [])?;
            Ok(format!("{:x}", Md5::digest(text(&value, "the argument of local_md5()")?)).into())
        }),
        _ => return None,
    })
}

fn set(items: &Value) -> Result<Value> {
    Ok(Set::new(items.to_vec()?)?.into())
}

/// Lazy, since one of the sequences may be endless.
fn zip(args: Args) -> Result<Value> {
    if let Some((name, _)) = args.keywords.first() {
        return Err(Error::new(format!("zip() takes no argument `{name}`")));
    }
    let mut sequences = args.positional.iter().map(Value::iter).collect::<Result<Vec<_>>>()?;
    let next_tuple = move || {
        let items = sequences.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>();
        let items = items.filter(|items| !items.is_empty())?;
        Some(items.into_iter().collect::<Result<Vec<_>>>().map(Value::tuple))
    };
    Ok(Generator::new(Box::new(std::iter::from_fn(next_tuple))).into())
}

/// The items of each list in the first mapping that the second lacks, ignoring case.
fn diff_of_two_dicts(args: Args) -> Result<Value> {
    let ([wanted, present], []) = args.bind("diff_of_two_dicts", ["dict_a", "dict_b"], [])?;
    let folded = |name: &Value| name.to_string().to_lowercase();
    let present = present.pairs()?;
    let missing = Dict::default();
    for (key, items) in wanted.pairs()? {
        let Some((_, known)) = present.iter().rfind(|(known, _)| folded(known) == folded(&key)) else {
            missing.insert_key(key, items)?;
            continue;
        };
        let known: Vec<_> = known.to_vec()?.iter().map(folded).collect();
        let items: Value = items.to_vec()?.into_iter().filter(|item| !known.contains(&folded(item))).collect();
        if items.is_true() {
            missing.insert_key(key, items)?;
        }
    }
    Ok(missing.into())
}

pub(super) fn from_yaml(node: &yaml::Node) -> Option<Value> {
    Some(match &node.value {
        Yaml::Null => Value::none(),
        Yaml::Bool(value) => (*value).into(),
        Yaml::Int(value) => (*value).into(),
        Yaml::Float(value) => (*value).into(),
        Yaml::Text(text) => text.into(),
        Yaml::Date(date) => Date(date.to_string().parse().ok()?).into(),
        Yaml::Timestamp(moment) => {
            let local = moment.iso().parse().ok()?;
            let with_offset = |minutes| DateTime::with_offset(local, i32::from(minutes) * 60);
            moment.offset_minutes.map_or_else(|| DateTime::naive(local), with_offset).into()
        }
        Yaml::List(items) => items.iter().map(from_yaml).collect::<Option<Vec<_>>>()?.into(),
        Yaml::Map(entries) => {
            let dict = Dict::default();
            for (key, value) in entries {
                dict.insert_key(from_yaml(key)?, from_yaml(value)?).ok()?;
            }
            dict.into()
        }
    })
}

/// None for what YAML's safe types cannot hold.
fn to_yaml(value: &Value, depth: usize) -> Option<yaml::Node> {
    let inner = |value: &Value| to_yaml(value, depth + 1);
    let yaml = match value.view() {
        _ if depth > yaml::MAX_DEPTH => return None,
        View::Undefined => return None,
        View::None => Yaml::Null,
        View::Bool(value) => Yaml::Bool(value),
        View::Int(value) => Yaml::Int(value),
        View::Float(value) => Yaml::Float(value),
        View::Str(text) => Yaml::Text(text.to_owned()),
        View::Object(object) => match object.type_name() {
            "list" | "tuple" => Yaml::List(value.to_vec().ok()?.iter().map(inner).collect::<Option<_>>()?),
            "dict" => {
                let entry = |(key, value): &(Value, Value)| inner(key).zip(inner(value));
                Yaml::Map(value.pairs().ok()?.iter().map(entry).collect::<Option<_>>()?)
            }
            _ if value.downcast::<Date>().is_some() || value.downcast::<DateTime>().is_some() => {
                yaml::parse(&value.to_string(), "toyaml()").ok()?.value
            }
            _ => return None,
        },
    };
    Some(yaml.into())
}
