//! Python's `re`.

mod found;
mod pattern;
mod replacement;
mod syntax;

use self::pattern::Pattern;
use self::syntax::Flags;
use crate::args::Optional;
use crate::{Args, Error, Result, Value};

pub(super) fn module() -> Value {
    let flags = Flags::NAMED.iter().flat_map(|(letter, name, flag)| [(*letter, flag.0), (*name, flag.0)]);
    let flags = flags.chain([("NOFLAG", 0)]).map(|(name, bits)| (name, Value::from(bits)));
    let searches = ["match", "fullmatch", "search", "findall", "finditer"].map(|name| shorthand(name, ["string"], []));
    let substitutions = ["sub", "subn"].map(|name| shorthand(name, ["repl", "string"], ["count"]));
    let others = [
        shorthand("split", ["string"], ["maxsplit"]),
        ("compile", Value::function("compile", compile)),
        ("escape", Value::function("escape", escape)),
        // The cache bounds itself, and nothing that a template can see depends on it.
        ("purge", Value::function("purge", |args| args.none("purge").map(Value::from))),
    ];
    let unsupported = ["Match", "Pattern", "RegexFlag", "error", "template"]
        .map(|name| (name, Value::function(name, move |_| Err(Error::unsupported("modules.re", name)))));
    Value::dict(searches.into_iter().chain(substitutions).chain(others).chain(unsupported).chain(flags))
}

/// A function that compiles its first argument, and calls the pattern's method of the same name.
fn shorthand<const R: usize, const O: usize>(
    name: &'static str,
    required: [&'static str; R],
    optional: [&'static str; O],
) -> (&'static str, Value) {
    let call = move |args: Args| {
        let ([pattern], [], rest) = args.bind_rest(name, ["pattern"], [])?;
        let (required, optional, rest) = rest.bind_rest(name, required, optional)?;
        let ([], [flags]) = rest.bind(name, [], ["flags"])?;
        let args = Args::of(required.into_iter().chain(optional.into_iter().flatten()));
        Pattern::cached(&pattern, flags.int_or(0)?)?.call_method(name, args)
    };
    (name, Value::function(name, call))
}

fn compile(args: Args) -> Result<Value> {
    let ([pattern], [flags]) = args.bind("compile", ["pattern"], ["flags"])?;
    Pattern::cached(&pattern, flags.int_or(0)?)
}

fn escape(args: Args) -> Result<Value> {
    let text = args.one("escape", "pattern")?;
    let escaped = |c| "()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c".contains(c).then_some('\\').into_iter().chain([c]);
    Ok(text.try_str()?.chars().flat_map(escaped).collect::<String>().into())
}
