//! Macros: compiled once, on their first call, and shared by every context that calls them.

use std::sync::{Arc, OnceLock};

use minijinja::machinery::ast::{Macro, Stmt};
use rabbet_report::{Diagnostic, Location};

use crate::machine::{Frame, Function, Mode};
use crate::memo::Memo;
use crate::static_calls::calls_in;
use crate::syntax::Source;
use crate::{Args, Block, Context, Object, Result, StaticCall, Value, compile};

pub struct MacroDef {
    id: String,
    name: String,
    block: Block,
    code: OnceLock<Result<Function, Diagnostic>>,
    memo: Memo,
}

impl MacroDef {
    /// `id` is the caller's own name for the macro.
    pub fn new(id: impl Into<String>, block: Block) -> Arc<Self> {
        Arc::new(Self { id: id.into(), name: block.macro_name(), block, code: OnceLock::new(), memo: Memo::default() })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn block(&self) -> &Block {
        &self.block
    }

    /// Parses the macro, so this also checks its syntax.
    pub fn signature(&self) -> Result<Signature, Diagnostic> {
        self.parse(|source, statements| {
            let names = compile::parameter_names(self.definition_in(statements)?);
            Ok(Signature {
                parameters: names.into_iter().map(Into::into).collect(),
                calls: calls_in(&source, statements),
            })
        })
    }

    /// For a macro whose syntax is known to be sound. Its calls are in the order written, each has the macro's own
    /// line, and of their arguments only text is known.
    pub fn scanned_signature(&self) -> Result<Signature, Diagnostic> {
        crate::scanned_signature::scanned_signature(&self.block).map_or_else(|| self.signature(), Ok)
    }

    /// A value that calls the macro, with the names of the given context.
    pub fn bind(self: &Arc<Self>, context: Arc<dyn Context>) -> Value {
        BoundMacro { definition: Arc::clone(self), context }.into()
    }

    fn parse<T>(&self, read: impl FnOnce(Arc<Source>, &[Stmt<'_>]) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        Source::parse(Arc::clone(&self.block.file), self.block.line, self.block.text().trim(), read)
    }

    fn compile(&self) -> Result<Function, Diagnostic> {
        self.parse(|source, statements| compile::definition(source, self.definition_in(statements)?))
    }

    fn definition_in<'t, 's>(&self, statements: &'t [Stmt<'s>]) -> Result<&'t Macro<'s>, Diagnostic> {
        match statements {
            [Stmt::Macro(definition)] => Ok(definition),
            _ => Err(Diagnostic::compilation(format!("`{}` is not a macro", self.name))
                .at(Location::line(&*self.block.file, self.block.line))),
        }
    }
}

/// What a macro's text says of it.
pub struct Signature {
    pub parameters: Vec<String>,
    pub calls: Vec<StaticCall>,
}

struct BoundMacro {
    definition: Arc<MacroDef>,
    context: Arc<dyn Context>,
}

impl Object for BoundMacro {
    fn type_name(&self) -> &str {
        "MacroGenerator"
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok(self.context.macro_attr(&self.definition, name))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, args: Args) -> Result<Value> {
        let Self { definition, context } = self;
        let code = definition.code.get_or_init(|| definition.compile());
        let code = code.as_ref().map_err(Diagnostic::clone)?;
        let run = |args| {
            let slots = code.parameters.bind(&definition.name, args)?;
            let outcome = code.run(Frame::new(Arc::clone(context), Mode::MACRO, slots));
            outcome.map_or_else(|error| error.leaving_macro(&definition.name), |it| Ok(it.output.text.into()))
        };
        context.enter_macro(definition)?;
        let result = definition.memo.call(|| context.memo_scope(), args, run);
        context.leave_macro(definition);
        result
    }

    fn repr(&self) -> String {
        format!("<macro {}>", self.definition.name)
    }

    fn equals(&self, other: &Value) -> bool {
        other.downcast::<Self>().is_some_and(|other| Arc::ptr_eq(&self.definition, &other.definition))
    }

    fn hash_key(&self) -> Option<String> {
        Some(self.definition.id.clone())
    }
}
