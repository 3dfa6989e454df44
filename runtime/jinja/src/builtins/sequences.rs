//! The filters that order, group and reduce a sequence.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use crate::args::Optional;
use crate::error::fail;
use crate::limits::check_items;
use crate::types::{NamedTuple, string};
use crate::value::Key;
use crate::{Args, Generator, Operator, Result, Set, Tuple, Value, sort_by_key};

/// Follows an `attribute` argument such as `'config.tags.0'`.
pub(super) fn lookup(item: &Value, attribute: Option<&Value>, default: &Option<Value>) -> Result<Value> {
    let step = |item: Value, key: &Value| {
        let found = item.item(key)?;
        Ok(default.given().filter(|_| found.is_undefined()).cloned().unwrap_or(found))
    };
    let Some(attribute) = attribute.filter(|attribute| !attribute.is_none()) else { return Ok(item.clone()) };
    let Some(path) = attribute.as_str() else { return step(item.clone(), attribute) };
    let key = |part: &str| part.parse::<u32>().map_or_else(|_| Value::from(part), Value::from);
    path.split('.').try_fold(item.clone(), |item, part| step(item, &key(part)))
}

fn folded(value: Value, case_sensitive: &Option<Value>) -> Value {
    value.as_str().filter(|_| !case_sensitive.flag()).map(|text| text.to_lowercase().into()).unwrap_or(value)
}

fn no_item(which: &str) -> Value {
    Value::undefined(format!("there is no {which} item, since the sequence is empty"))
}

fn generate(items: Vec<impl Into<Value> + Send + Sync + 'static>) -> Result<Value> {
    Generator::over(items.into_iter().map(|item| Ok(item.into())))
}

pub(super) fn first(value: Value, args: Args) -> Result<Value> {
    args.none("first")?;
    value.iter()?.next().unwrap_or_else(|| Ok(no_item("first")))
}

pub(super) fn last(value: Value, args: Args) -> Result<Value> {
    args.none("last")?;
    if value.downcast::<Generator>().is_some() || value.downcast::<Set>().is_some() {
        fail!("'{}' object is not reversible; apply `| list` to it first", value.type_name());
    }
    Ok(value.to_vec()?.pop().unwrap_or_else(|| no_item("last")))
}

pub(super) fn random(value: Value, args: Args) -> Result<Value> {
    args.none("random")?;
    crate::note_volatile();
    let index = (RandomState::new().hash_one(()) as usize).checked_rem(value.length()?);
    index.map_or_else(|| Ok(no_item("random")), |index| value.item(&index.into()))
}

pub(super) fn reverse(value: Value, args: Args) -> Result<Value> {
    args.none("reverse")?;
    if let Some(text) = value.as_str() {
        return Ok(text.chars().rev().collect::<String>().into());
    }
    let mut items = value.to_vec()?;
    items.reverse();
    let reversible = value.length().is_ok() && value.downcast::<Set>().is_none();
    if reversible { generate(items) } else { Ok(items.into()) }
}

pub(super) fn items(value: Value, args: Args) -> Result<Value> {
    args.none("items")?;
    let pairs = if value.is_undefined() { Vec::new() } else { value.pairs()? };
    generate(pairs.into_iter().map(|(key, value)| Value::tuple([key, value])).collect())
}

pub(super) fn join(value: Value, args: Args) -> Result<Value> {
    let ([], [separator, attribute]) = args.bind("join", [], ["d", "attribute"])?;
    let parts = value.iter()?.map(|item| Ok(lookup(&item?, attribute.as_ref(), &None)?.to_string()));
    string::join(&separator.unwrap_or_default().text(), parts)
}

pub(super) fn sum(value: Value, args: Args) -> Result<Value> {
    let ([], [attribute, start]) = args.bind("sum", [], ["attribute", "start"])?;
    let add =
        |total: Value, item: Result<Value>| total.binary(Operator::Add, &lookup(&item?, attribute.as_ref(), &None)?);
    value.iter()?.try_fold(start.unwrap_or_else(|| 0.into()), add)
}

/// `min` and `max`: the first item that no other is `beyond`.
pub(super) fn extreme(value: &Value, args: Args, beyond: Ordering) -> Result<Value> {
    let ([], [case_sensitive, attribute]) = args.bind("the filter", [], ["case_sensitive", "attribute"])?;
    let mut best: Option<(Value, Value)> = None;
    for item in value.iter()? {
        let item = item?;
        let key = folded(lookup(&item, attribute.as_ref(), &None)?, &case_sensitive);
        if best.as_ref().map_or(Ok(beyond), |(best, _)| key.compare(best))? == beyond {
            best = Some((key, item));
        }
    }
    Ok(best.map_or_else(|| no_item("least or greatest"), |(_, item)| item))
}

pub(super) fn sort(value: Value, args: Args) -> Result<Value> {
    let ([], [reverse, case_sensitive, attribute]) =
        args.bind("sort", [], ["reverse", "case_sensitive", "attribute"])?;
    let attributes: Vec<Value> = match attribute.given().and_then(Value::as_str) {
        Some(paths) => paths.split(',').map(Value::from).collect(),
        None => vec![attribute.into()],
    };
    // The key is a list, so that equal items which have no order, such as two nones, are still accepted.
    let key = |item: &Value| {
        attributes.iter().map(|attribute| Ok(folded(lookup(item, Some(attribute), &None)?, &case_sensitive))).collect()
    };
    sort_by_key(value.to_vec()?, reverse.flag(), key).map(Value::from)
}

pub(super) fn dictsort(value: Value, args: Args) -> Result<Value> {
    let ([], [case_sensitive, by, reverse]) = args.bind("dictsort", [], ["case_sensitive", "by", "reverse"])?;
    let position = Value::from(match by.str_or("key")? {
        "key" => 0,
        "value" => 1,
        _ => fail!("dictsort sorts by 'key' or by 'value'"),
    });
    let pairs = value.call_method("items", Args::default())?.to_vec()?;
    sort_by_key(pairs, reverse.flag(), |pair| Ok(folded(pair.item(&position)?, &case_sensitive))).map(Value::from)
}

pub(super) fn unique(value: Value, args: Args) -> Result<Value> {
    let ([], [case_sensitive, attribute]) = args.bind("unique", [], ["case_sensitive", "attribute"])?;
    let mut seen = HashSet::new();
    let mut if_new = move |item: Value| {
        let key = Key::new(folded(lookup(&item, attribute.as_ref(), &None)?, &case_sensitive))?;
        Ok(seen.insert(key).then_some(item))
    };
    Generator::over(value.iter()?.filter_map(move |item| item.and_then(&mut if_new).transpose()))
}

pub(super) fn groupby(value: Value, args: Args) -> Result<Value> {
    let ([attribute], [default, case_sensitive]) =
        args.bind("groupby", ["attribute"], ["default", "case_sensitive"])?;
    let grouper = |item: &Value| lookup(item, Some(&attribute), &default);
    let key = |item: &Value| Ok(folded(grouper(item)?, &case_sensitive));
    let mut groups: Vec<(Value, Vec<Value>)> = Vec::new();
    for item in sort_by_key(value.to_vec()?, false, key)? {
        let key = key(&item)?;
        match groups.last_mut() {
            Some((last, members)) if *last == key => members.push(item),
            _ => groups.push((key, vec![item])),
        }
    }
    let group = |(_, members): (Value, Vec<Value>)| {
        let tuple = Tuple(vec![grouper(&members[0])?, members.into()]);
        Ok(NamedTuple { name: None, fields: &["grouper", "list"], tuple })
    };
    groups.into_iter().map(group).collect()
}

fn positive(count: &Value) -> Result<usize> {
    let Ok(count @ 1..) = usize::try_from(count.try_i64()?) else {
        fail!("expected a positive number, but got {count}")
    };
    Ok(count)
}

pub(super) fn batch(value: Value, args: Args) -> Result<Value> {
    let ([size], [fill]) = args.bind("batch", ["linecount"], ["fill_with"])?;
    let size = positive(&size)?;
    let mut batches: Vec<Vec<Value>> = value.to_vec()?.chunks(size).map(<[Value]>::to_vec).collect();
    if let (Some(last), Some(fill)) = (batches.last_mut(), fill.given()) {
        check_items(size)?;
        last.resize(size, fill.clone());
    }
    generate(batches)
}

pub(super) fn slice(value: Value, args: Args) -> Result<Value> {
    let ([count], [fill]) = args.bind("slice", ["slices"], ["fill_with"])?;
    let (count, items) = (positive(&count)?, value.to_vec()?);
    check_items(count)?;
    let (size, longer) = (items.len() / count, items.len() % count);
    let mut items = items.into_iter();
    let column = |index| {
        let filler = fill.given().filter(|_| index >= longer).cloned();
        items.by_ref().take(size + usize::from(index < longer)).chain(filler).collect::<Value>()
    };
    generate((0..count).map(column).collect())
}
