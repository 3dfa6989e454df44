//! The classes of a Python package, read from its source and never run.

use std::path::Path;

use rabbet_report::{Diagnostic, Location, Result};
use ruff_python_ast::{Expr, Number, Stmt, StmtClassDef};
use serde_json::Value;

pub struct Class {
    /// Without their modules.
    pub bases: Vec<String>,
    pub members: Vec<Member>,
}

pub struct Member {
    pub name: String,
    /// The file and the line.
    pub place: String,
    pub kind: Kind,
}

pub enum Kind {
    /// `value` is none if it is not a literal.
    Field { is_annotated: bool, is_assigned: bool, value: Option<Value> },
    /// `returns` is the literal that its last statement returns.
    Function { decorators: Vec<String>, returns: Option<Value> },
}

#[derive(Default)]
pub struct Package {
    pub classes: Vec<Class>,
    /// The adapters that its `AdapterPlugin` builds on.
    pub dependencies: Vec<String>,
}

impl Member {
    pub fn literal(&self) -> Option<&Value> {
        match &self.kind {
            Kind::Field { value, .. } | Kind::Function { returns: value, .. } => value.as_ref(),
        }
    }

    pub fn is_decorated(&self, start: &str) -> bool {
        matches!(&self.kind, Kind::Function { decorators, .. } if decorators.iter().any(|it| it.starts_with(start)))
    }
}

impl Package {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut package = Self::default();
        for file in crate::macros::files_under(folder, "py")? {
            let shown = file.strip_prefix(folder).unwrap_or(&file).display().to_string();
            let text = rabbet_files::read_text(&file)?.into_string();
            let line = |offset: usize| text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
            let module = ruff_python_parser::parse_module(&text).map_err(|error| {
                Diagnostic::parsing(error.error.to_string())
                    .at(Location::line(&*shown, line(error.location.start().into())))
            })?;
            for statement in module.suite() {
                match statement {
                    Stmt::ClassDef(class) => {
                        package.classes.push(read_class(class, &|at| format!("{shown}:{}", line(at))))
                    }
                    Stmt::Assign(assignment) => package.dependencies.extend(dependencies(&assignment.value)),
                    _ => {}
                }
            }
        }
        Ok(package)
    }

    /// The members of each class that derives from one of dbt's whose name ends so, such as `Credentials`.
    pub fn members_of<'p>(&'p self, ending: &'p str) -> impl Iterator<Item = &'p Member> {
        self.classes_of(ending).flat_map(|class| &class.members)
    }

    pub fn classes_of<'p>(&'p self, ending: &'p str) -> impl Iterator<Item = &'p Class> {
        // A catalog's relation is no `Relation` of Jinja's.
        let is_it = move |base: &String| base.ends_with(ending) && !base.contains("Catalog");
        self.classes.iter().filter(move |class| class.bases.iter().any(is_it))
    }
}

fn dependencies(value: &Expr) -> Vec<String> {
    let plugin = value.as_call_expr().filter(|call| dotted(&call.func).ends_with("AdapterPlugin"));
    let listed = plugin.and_then(|call| literal(&call.arguments.find_keyword("dependencies")?.value));
    listed.and_then(|names| serde_json::from_value(names).ok()).unwrap_or_default()
}

fn read_class(class: &StmtClassDef, place: &dyn Fn(usize) -> String) -> Class {
    let member = |statement: &Stmt| {
        let field = |target: &Expr, is_annotated, value: Option<&Expr>| {
            let kind = Kind::Field { is_annotated, is_assigned: value.is_some(), value: value.and_then(literal) };
            target.as_name_expr().map(|name| (name.id.to_string(), name.range.start(), kind))
        };
        let (name, start, kind) = match statement {
            Stmt::AnnAssign(it) => field(&it.target, true, it.value.as_deref())?,
            Stmt::Assign(it) => field(it.targets.first()?, false, Some(&it.value))?,
            Stmt::FunctionDef(it) => {
                let decorators = it.decorator_list.iter().map(|decorator| dotted(&decorator.expression)).collect();
                let returns = it.body.last().and_then(|last| literal(last.as_return_stmt()?.value.as_ref()?));
                (it.name.to_string(), it.name.range.start(), Kind::Function { decorators, returns })
            }
            _ => return None,
        };
        Some(Member { name, place: place(start.into()), kind })
    };
    let last_part = |base: &Expr| dotted(base).rsplit('.').next().unwrap_or_default().to_owned();
    Class {
        bases: class.bases().iter().map(last_part).collect(),
        members: class.body.iter().filter_map(member).collect(),
    }
}

/// The name in `a.b`, `a.b(…)` or `a.b[…]`.
fn dotted(expression: &Expr) -> String {
    match expression {
        Expr::Name(name) => name.id.to_string(),
        Expr::Attribute(it) => format!("{}.{}", dotted(&it.value), it.attr),
        Expr::Call(call) => dotted(&call.func),
        Expr::Subscript(it) => dotted(&it.value),
        _ => String::new(),
    }
}

fn literal(expression: &Expr) -> Option<Value> {
    Some(match expression {
        Expr::NoneLiteral(_) => Value::Null,
        Expr::BooleanLiteral(it) => it.value.into(),
        Expr::StringLiteral(it) => it.value.to_str().into(),
        Expr::NumberLiteral(it) => match &it.value {
            Number::Int(number) => number.as_i64()?.into(),
            Number::Float(number) => (*number).into(),
            Number::Complex { .. } => return None,
        },
        Expr::List(it) => it.elts.iter().map(literal).collect::<Option<_>>()?,
        Expr::Tuple(it) => it.elts.iter().map(literal).collect::<Option<_>>()?,
        Expr::Dict(it) => {
            let entries =
                it.items.iter().map(|it| Some((literal(it.key.as_ref()?)?.as_str()?.to_owned(), literal(&it.value)?)));
            Value::Object(entries.collect::<Option<_>>()?)
        }
        Expr::Call(call) if dotted(&call.func).ends_with("field") => {
            literal(&call.arguments.find_keyword("default")?.value)?
        }
        // As in `Port(1433)`.
        Expr::Call(call) if dotted(&call.func) == "Port" => literal(call.arguments.args.first()?)?,
        _ => return None,
    })
}
