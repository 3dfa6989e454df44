//! Statements other than loops. Each leaves the stack as it found it.

use std::sync::Arc;

use minijinja::machinery::ast::{Expr, IfCond, Stmt, WithBlock};
use minijinja::machinery::{Instruction, Span};
use rabbet_report::Origin;

use super::{Compiled, Compiler};
use crate::builtins::is_mark;
use crate::machine::Target;
use crate::static_calls::operands;
use crate::syntax::{DISCARDED, original_name};

impl<'s> Compiler<'s> {
    pub(super) fn statements(&mut self, statements: &[Stmt<'s>]) -> Compiled {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Stmt<'s>) -> Compiled {
        match statement {
            Stmt::Template(template) => self.statements(&template.children),
            Stmt::EmitRaw(raw) if raw.raw.is_empty() => Ok(()),
            Stmt::EmitRaw(raw) => {
                let (text, origin) = (Box::<str>::from(raw.raw), Origin::Written(raw.span().start_offset as usize));
                self.action(raw.span(), [], move |frame, _| frame.print_text(&text, origin))
            }
            Stmt::EmitExpr(emit) if is_constant(&emit.expr) => {
                let origin = Origin::Printed(emit.span().start_offset as usize);
                self.action(emit.span(), [&emit.expr], move |frame, operands| {
                    frame.print_text(&operands.first::<1>()[0].text(), origin)
                })
            }
            Stmt::EmitExpr(emit) => self.print(emit.span(), |compiler| compiler.expression(&emit.expr)),
            Stmt::IfCond(branch) => self.conditionally(|compiler| compiler.branch(branch)),
            Stmt::ForLoop(each) => self.for_loop(each),
            Stmt::Break(jump) => self.break_loop(jump.span()),
            Stmt::Continue(jump) => self.continue_loop(jump.span()),
            Stmt::WithBlock(with) => self.with(with),
            Stmt::Set(set) if matches!(&set.target, Expr::Var(name) if name.id == DISCARDED) => {
                self.expression(&set.expr).map(|()| self.push(Instruction::DiscardTop))
            }
            Stmt::Do(step) => self.call(&step.call, None).map(|()| self.push(Instruction::DiscardTop)),
            Stmt::Set(set) => self.assignment(&set.target, |compiler| compiler.expression(&set.expr)),
            Stmt::SetBlock(set) => {
                self.capture(set.span(), &set.body)?;
                self.assignment(&set.target, |compiler| match &set.filter {
                    Some(filter) => compiler.expression(filter),
                    None => compiler.captured_text(set.span()),
                })
            }
            Stmt::FilterBlock(block) => {
                self.capture(block.span(), &block.body)?;
                self.print(block.span(), |compiler| compiler.expression(&block.filter))
            }
            Stmt::CallBlock(block) => {
                let body = Arc::new(self.definition(&block.macro_decl)?);
                self.print(block.span(), |compiler| compiler.call(&block.call, Some(body)))
            }
            // dbt finds macros by their files. One that is defined anywhere else has no name to be called by.
            Stmt::Macro(_) => Ok(()),
            Stmt::AutoEscape(tag) => Err(self.unsupported(tag.span(), "autoescape")),
            Stmt::Block(tag) => Err(self.unsupported(tag.span(), "block")),
            Stmt::Import(tag) => Err(self.unsupported(tag.span(), "import")),
            Stmt::FromImport(tag) => Err(self.unsupported(tag.span(), "from")),
            Stmt::Extends(tag) => Err(self.unsupported(tag.span(), "extends")),
            Stmt::Include(tag) => Err(self.unsupported(tag.span(), "include")),
        }
    }

    fn unsupported(&self, at: Span, tag: &str) -> rabbet_report::Diagnostic {
        self.error(at, format!("the `{tag}` tag is not supported")).hint("put what templates share in a macro")
    }

    pub(super) fn print(&mut self, at: Span, value: impl FnOnce(&mut Self) -> Compiled) -> Compiled {
        let operands = |compiler: &mut Self| value(compiler).map(|()| 1);
        self.action_on(at, operands, move |frame, operands| {
            let [value] = operands.first();
            frame.print(value, Origin::Printed(at.start_offset as usize))
        })
    }

    fn branch(&mut self, branch: &IfCond<'s>) -> Compiled {
        self.expression(&branch.expr)?;
        let otherwise = self.jump(Instruction::JumpIfFalse);
        self.statements(&branch.true_body)?;
        let end = (!branch.false_body.is_empty()).then(|| self.jump(Instruction::Jump));
        self.land(otherwise);
        self.statements(&branch.false_body)?;
        end.into_iter().for_each(|end| self.land(end));
        Ok(())
    }

    /// Each value is evaluated in the scope around the block.
    fn with(&mut self, with: &WithBlock<'s>) -> Compiled {
        let slots: Vec<_> = with.assignments.iter().map(|_| self.scopes.temporary()).collect();
        with.assignments.iter().zip(&slots).try_for_each(|((_, value), index)| self.store(value, *index))?;
        self.scoped(|compiler| {
            for ((target, _), index) in with.assignments.iter().zip(slots) {
                compiler.assign_from(target, index)?;
            }
            compiler.statements(&with.body)
        })
    }

    /// A name that is declared here and not yet assigned still reads from the scope around it, as in `set n = n + 1`.
    fn assignment(&mut self, target: &Expr<'s>, value: impl FnOnce(&mut Self) -> Compiled) -> Compiled {
        let (at, target) = (target.span(), self.target(target)?);
        let operands = |compiler: &mut Self| value(compiler).map(|()| 1);
        self.action_on(at, operands, move |frame, operands| {
            let [value] = operands.first();
            frame.assign(&target, value)
        })
    }

    pub(super) fn assign_from(&mut self, target: &Expr<'s>, index: usize) -> Compiled {
        let (at, target) = (target.span(), self.target(target)?);
        self.action(at, [], move |frame, _| frame.assign(&target, frame.local(index).unwrap_or_default()))
    }

    pub(super) fn target(&mut self, target: &Expr<'s>) -> Compiled<Target> {
        match target {
            Expr::Var(variable) => Ok(Target::Variable(self.scopes.declare(original_name(variable.id)))),
            Expr::List(list) => {
                list.items.iter().map(|item| self.target(item)).collect::<Compiled<_>>().map(Target::Unpack)
            }
            Expr::GetAttr(access) => {
                let owner = self.scopes.temporary();
                self.store(&access.expr, owner).map(|()| Target::Attribute(owner, access.name.into()))
            }
            other => Err(self.error(other.span(), format!("cannot assign to a {}", other.description()))),
        }
    }

    /// Renders the body, and leaves its text for [`Compiler::captured_text`].
    fn capture(&mut self, at: Span, body: &[Stmt<'s>]) -> Compiled {
        self.action(at, [], |frame, _| {
            frame.begin_capture();
            Ok(())
        })?;
        self.body.open_captures += 1;
        self.scoped(|compiler| compiler.statements(body))?;
        self.body.open_captures -= 1;
        Ok(())
    }

    pub(super) fn captured_text(&mut self, at: Span) -> Compiled {
        self.operation(at, [], |frame, _| Ok(frame.end_capture().into()))
    }
}

/// Jinja2 prints such an expression while it compiles, so that even a native render gives text.
fn is_constant(expression: &Expr<'_>) -> bool {
    match expression {
        Expr::Var(_) | Expr::Call(_) => false,
        Expr::Filter(filter) if is_mark(filter.name) => false,
        _ => operands(expression).into_iter().all(is_constant),
    }
}
