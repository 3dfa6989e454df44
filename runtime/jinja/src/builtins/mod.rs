//! Jinja2's filters, tests and globals, and the filters that dbt adds.

mod globals;
mod html;
mod numbers;
mod pretty;
mod select;
mod sequences;
mod tests;
mod text;

pub(crate) use self::globals::{Namespace, global};
pub(crate) use self::html::escape;
pub(crate) use self::tests::test;
use crate::args::Optional;
use crate::types::string::{self, Side};
use crate::value::{Mark, member_of};
use crate::{Args, List, Result, Value};

pub(crate) type Filter = fn(Value, Args) -> Result<Value>;
pub(crate) type Test = fn(&Value, Args) -> Result<bool>;

pub(crate) fn filter(name: &str) -> Option<Filter> {
    Some(match name {
        "abs" => numbers::abs,
        "as_bool" => |value, args| mark(&value, args, Mark::Bool),
        "as_native" => |value, args| mark(&value, args, Mark::Native),
        "as_number" => |value, args| mark(&value, args, Mark::Number),
        "as_text" => |value, args| mark(&value, args, Mark::Text),
        "attr" => attr,
        "batch" => sequences::batch,
        "capitalize" => |value, args| text::convert(&value, args, string::capitalize),
        "center" => text::center,
        "count" | "length" => |value, args| args.none("length").and(value.length()).map(Value::from),
        "d" | "default" => default,
        "dictsort" => sequences::dictsort,
        "e" | "escape" => |value, args| args.none("escape").map(|()| Value::markup(escape(&value))),
        "filesizeformat" => numbers::filesizeformat,
        "first" => sequences::first,
        "float" => numbers::float,
        "forceescape" => |value, args| args.none("forceescape").map(|()| Value::markup(html::escaped(&value.text()))),
        "format" => text::format,
        "groupby" => sequences::groupby,
        "indent" => text::indent,
        "int" => numbers::int,
        "is_list" => |value, args| args.none("is_list").map(|()| value.downcast::<List>().is_some().into()),
        "items" => sequences::items,
        "join" => sequences::join,
        "last" => sequences::last,
        "list" => |value, args| args.none("list").and(value.to_vec()).map(Value::from),
        "lower" => |value, args| text::convert(&value, args, str::to_lowercase),
        "map" => select::map,
        "max" => |value, args| sequences::extreme(&value, args, std::cmp::Ordering::Greater),
        "min" => |value, args| sequences::extreme(&value, args, std::cmp::Ordering::Less),
        "pprint" => |value, args| args.none("pprint").and(pretty::pformat(&value)).map(Value::from),
        "random" => sequences::random,
        "reject" => |value, args| select::by_item(value, args, false),
        "rejectattr" => |value, args| select::by_attribute(value, args, false),
        "replace" => text::replace,
        "reverse" => sequences::reverse,
        "round" => numbers::round,
        "safe" => |value, args| args.none("safe").map(|()| Value::markup(value.to_string())),
        "select" => |value, args| select::by_item(value, args, true),
        "selectattr" => |value, args| select::by_attribute(value, args, true),
        "slice" => sequences::slice,
        "sort" => sequences::sort,
        "string" => |value, args| text::convert(&value, args, str::to_owned),
        "striptags" => |value, args| args.none("striptags").map(|()| html::strip_tags(&value.text()).into()),
        "sum" => sequences::sum,
        "title" => |value, args| text::convert(&value, args, text::title),
        "tojson" => html::tojson,
        "trim" => |value, args| string::strip(&value.text(), args, Side::Both),
        "truncate" => text::truncate,
        "unique" => sequences::unique,
        "upper" => |value, args| text::convert(&value, args, str::to_uppercase),
        "urlencode" => html::urlencode,
        "urlize" => |_, _| Err(crate::Error::new("the filter `urlize` is not supported")),
        "wordcount" => text::wordcount,
        "wordwrap" => text::wordwrap,
        "xmlattr" => html::xmlattr,
        _ => return None,
    })
}

/// The filters that act only in a native render. In any other, the caller leaves them out.
pub(crate) fn is_mark(filter: &str) -> bool {
    matches!(filter, "as_text" | "as_bool" | "as_number" | "as_native")
}

fn mark(value: &Value, args: Args, mark: Mark) -> Result<Value> {
    args.none("the filter").map(|()| Value::marked(value.to_string(), mark))
}

fn default(value: Value, args: Args) -> Result<Value> {
    let ([], [fallback, boolean]) = args.bind("default", [], ["default_value", "boolean"])?;
    let replaces = value.is_undefined() || (boolean.flag() && !value.is_true());
    Ok(if replaces { fallback.unwrap_or_else(|| "".into()) } else { value })
}

fn attr(value: Value, args: Args) -> Result<Value> {
    let name = args.one("attr", "name")?;
    if value.is_undefined() {
        return value.attr(&name.text());
    }
    member_of(&value, name.try_str()?)?.map_or_else(|| value.lacking(&name), Ok)
}
