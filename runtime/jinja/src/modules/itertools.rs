//! The functions of Python's `itertools` that dbt offers.

use std::iter::{from_fn, successors};

use rabbet_report::{Warning, warn_or_error};

use crate::args::Optional;
use crate::error::fail;
use crate::limits::check_items;
use crate::{Args, Generator, Iter, Operator, Result, Value, iterate};

type Function = fn(Args) -> Result<Value>;

pub(super) fn module() -> Value {
    let functions: [(&str, Function); 14] = [
        ("count", count),
        ("cycle", cycle),
        ("repeat", repeat),
        ("accumulate", accumulate),
        ("chain", chain),
        ("compress", compress),
        ("islice", islice),
        ("starmap", starmap),
        ("tee", tee),
        ("zip_longest", zip_longest),
        ("product", product),
        ("permutations", permutations),
        ("combinations", |args| combinations(args, 1)),
        ("combinations_with_replacement", |args| combinations(args, 0)),
    ];
    let deprecated = |function: Function| {
        move |args| {
            warn_or_error(Warning::ModulesItertoolsUsageDeprecation, "dbt has deprecated `modules.itertools`")?;
            function(args)
        }
    };
    Value::dict(functions.map(|(name, function)| (name, Value::function(name, deprecated(function)))))
}

fn size(value: &Value) -> Result<usize> {
    let Ok(size) = usize::try_from(value.try_i64()?) else { fail!("expected a number that is not negative") };
    Ok(size)
}

fn count(args: Args) -> Result<Value> {
    let ([], [start, step]) = args.bind("count", [], ["start", "step"])?;
    let step = step.unwrap_or_else(|| 1.into());
    let next = move |last: &Result<Value>| Some(last.as_ref().ok()?.binary(Operator::Add, &step));
    Generator::over(successors(Some(Ok(start.unwrap_or_else(|| 0.into()))), next))
}

fn cycle(args: Args) -> Result<Value> {
    Generator::over(args.one("cycle", "iterable")?.to_vec()?.into_iter().cycle().map(Ok))
}

fn repeat(args: Args) -> Result<Value> {
    let ([item], [times]) = args.bind("repeat", ["object"], ["times"])?;
    Generator::over(std::iter::repeat_n(item, times.int_or(i64::MAX)?.max(0) as usize).map(Ok))
}

fn accumulate(args: Args) -> Result<Value> {
    let ([items], [combine, initial]) = args.bind("accumulate", ["iterable"], ["func", "initial"])?;
    let mut total: Option<Value> = None;
    Generator::over(initial.given().cloned().map(Ok).into_iter().chain(items.iter()?).map(move |item| {
        let next = match (total.take(), combine.given()) {
            (None, _) => item?,
            (Some(total), None) => total.binary(Operator::Add, &item?)?,
            (Some(total), Some(combine)) => combine.call(Args::of([total, item?]))?,
        };
        Ok(total.insert(next).clone())
    }))
}

fn iterators(args: Args, function: &str) -> Result<Vec<Iter>> {
    args.only_positional(function)?.iter().map(Value::iter).collect()
}

fn chain(args: Args) -> Result<Value> {
    Generator::over(iterators(args, "chain")?.into_iter().flatten())
}

fn compress(args: Args) -> Result<Value> {
    let ([data, selectors], []) = args.bind("compress", ["data", "selectors"], [])?;
    let chosen = |(item, selector): (Result<Value>, Result<Value>)| match selector {
        Ok(selector) => selector.is_true().then_some(item),
        failure => Some(failure),
    };
    Generator::over(data.iter()?.zip(selectors.iter()?).filter_map(chosen))
}

fn islice(args: Args) -> Result<Value> {
    let ([items, first], [second, step]) = args.bind("islice", ["iterable", "start"], ["stop", "step"])?;
    let (start, stop) = if second.is_some() { (Some(first), second) } else { (None, Some(first)) };
    let read = |bound: &Option<Value>, default| bound.given().map_or(Ok(default), size);
    let (start, stop, step) = (read(&start, 0)?, read(&stop, usize::MAX)?, read(&step, 1)?);
    if step == 0 {
        fail!("the step of islice() must be positive");
    }
    let chosen = move |index: usize| index.checked_sub(start).is_some_and(|index| index.is_multiple_of(step));
    let items = items.iter()?.take(stop).enumerate();
    Generator::over(items.filter_map(move |(index, item)| (item.is_err() || chosen(index)).then_some(item)))
}

fn starmap(args: Args) -> Result<Value> {
    let ([function, items], []) = args.bind("starmap", ["function", "iterable"], [])?;
    Generator::over(items.iter()?.map(move |item| function.call(Args::of(item?.to_vec()?))))
}

fn tee(args: Args) -> Result<Value> {
    let ([items], [copies]) = args.bind("tee", ["iterable"], ["n"])?;
    let (items, copies) = (items.to_vec()?, copies.given().map_or(Ok(2), size)?);
    check_items(copies.saturating_mul(items.len().max(1)))?;
    Ok(Value::tuple((0..copies).map(|_| Generator::new(iterate(items.clone())))))
}

fn zip_longest(mut args: Args) -> Result<Value> {
    let fill = Value::from(args.take_keyword("fillvalue"));
    let mut columns = iterators(args, "zip_longest")?;
    Generator::over(from_fn(move || {
        let row: Vec<_> = columns.iter_mut().map(Iterator::next).collect();
        let any = row.iter().any(Option::is_some);
        let row = row.into_iter().map(|cell| cell.unwrap_or_else(|| Ok(fill.clone())));
        any.then(|| row.collect::<Result<Vec<_>>>().map(Value::tuple))
    }))
}

/// Every tuple that takes one item from each pool, where `allowed` accepts each position after those before it.
fn tuples(pools: &[&[Value]], allowed: impl Fn(&[usize], usize) -> bool) -> Result<Value> {
    let mut rows = vec![Vec::new()];
    for pool in pools {
        let mut longer = Vec::new();
        for row in &rows {
            let positions = (0..pool.len()).filter(|position| allowed(row, *position));
            longer.extend(positions.map(|position| [row.as_slice(), &[position]].concat()));
            check_items(longer.len())?;
        }
        rows = longer;
    }
    let tuple = |row: &Vec<usize>| Value::tuple(row.iter().zip(pools).map(|(position, pool)| &pool[*position]));
    Generator::over(iterate(rows.iter().map(tuple).collect()))
}

fn repeated<'a>(pools: &[&'a [Value]], times: usize) -> Result<Vec<&'a [Value]>> {
    check_items(pools.len().saturating_mul(times)).map(|()| pools.repeat(times))
}

fn product(mut args: Args) -> Result<Value> {
    let times = args.take_keyword("repeat").as_ref().map_or(Ok(1), size)?;
    let pools = args.only_positional("product")?.iter().map(Value::to_vec).collect::<Result<Vec<_>>>()?;
    tuples(&repeated(&pools.iter().map(Vec::as_slice).collect::<Vec<_>>(), times)?, |_, _| true)
}

fn permutations(args: Args) -> Result<Value> {
    let ([items], [length]) = args.bind("permutations", ["iterable"], ["r"])?;
    let items = items.to_vec()?;
    let length = length.given().map_or(Ok(items.len()), size)?;
    tuples(&repeated(&[&items], length)?, |row, position| length <= items.len() && !row.contains(&position))
}

/// `gap` is the least step from one position to the next: 0 lets an item come again.
fn combinations(args: Args, gap: usize) -> Result<Value> {
    let ([items, length], []) = args.bind("combinations", ["iterable", "r"], [])?;
    let (items, length) = (items.to_vec()?, size(&length)?);
    tuples(&repeated(&[&items], length)?, |row, position| {
        row.last().is_none_or(|last| position >= last + gap) && position + (length - row.len() - 1) * gap < items.len()
    })
}
