//! The members that an adapter adds to relations and columns. A macro answers each.

use rabbet_jinja::{Args, Error, Method, Result, Value, look_up_in_caller};

#[derive(Clone, Copy)]
pub(crate) struct AddedMembers<'a> {
    /// `relation` or `column`, as the macros' names have it.
    pub owner: &'static str,
    /// As the descriptor lists them.
    pub names: &'a [String],
}

impl AddedMembers<'_> {
    pub fn attr(self, name: &str, this: impl FnOnce() -> Value) -> Result<Option<Value>> {
        let is_listed = self.names.iter().any(|listed| listed == name);
        is_listed.then(|| call(&format!("{}_{name}", self.owner), Args::of([this()]))).transpose()
    }

    pub fn method(self, name: &str) -> Option<Method> {
        self.names.iter().find(|listed| listed.strip_suffix("()") == Some(name))?;
        let macro_name = format!("{}_{name}", self.owner);
        Some(Method::on_value(move |this, mut args| {
            args.positional.insert(0, this.clone());
            call(&macro_name, args)
        }))
    }
}

fn call(macro_name: &str, args: Args) -> Result<Value> {
    let absent = || Error::new(format!("the adapter's macro `{macro_name}` cannot be called here"));
    let adapter = look_up_in_caller("adapter")?.ok_or_else(absent)?;
    adapter.call_method("dispatch", Args::of([macro_name.into(), "dbt".into()]))?.call(args)
}
