//! What to select, and how the command line spells it.

use std::str::FromStr;
use std::sync::Arc;

use rabbet_report::{Diagnostic, Result};

use super::method::Method;

/// Which tests come with a selected node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IndirectSelection {
    /// Every test of it.
    #[default]
    Eager,
    /// Tests of selected nodes only.
    Cautious,
    /// Tests of selected nodes and their ancestors only.
    Buildable,
    /// None.
    Empty,
}

impl FromStr for IndirectSelection {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self> {
        let all = [
            ("eager", Self::Eager),
            ("cautious", Self::Cautious),
            ("buildable", Self::Buildable),
            ("empty", Self::Empty),
        ];
        super::look_up("mode of indirect selection", name, &all)
    }
}

/// A parsed selection.
#[derive(Clone, Debug)]
pub struct Spec(pub(super) Arc<Expression>);

#[derive(Debug)]
pub(super) enum Expression {
    Criterion(Criterion),
    Set(Set),
    /// What some selectors select, and its relatives. No tests come with it but those that they select.
    Named(Spec, GraphOperators),
}

#[derive(Debug)]
pub(super) struct Set {
    pub operator: Operator,
    pub parts: Vec<Spec>,
    pub indirect: IndirectSelection,
    /// As the user typed it, to warn if it selects nothing.
    pub typed: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Operator {
    Union,
    Intersection,
    Difference,
}

#[derive(Debug)]
pub(super) struct Criterion {
    pub method: Method,
    /// What follows the method's name, as `meta` and `owner` do in `config.meta.owner`.
    pub arguments: Vec<String>,
    pub value: String,
    pub relatives: GraphOperators,
    pub indirect: IndirectSelection,
}

/// The graph operators. A depth of `usize::MAX` has no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct GraphOperators {
    pub childrens_parents: bool,
    pub parents_depth: usize,
    pub children_depth: usize,
}

/// A criterion cut into its parts, none of them checked yet.
pub(super) struct RawCriterion<'a> {
    pub method: &'a str,
    pub value: &'a str,
    pub relatives: GraphOperators,
}

impl<'a> RawCriterion<'a> {
    /// Cuts `[@][[n]+][method:]value[+[n]]`.
    pub fn of(text: &'a str) -> Self {
        let is_depth = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
        let depth = |digits: &str| digits.parse().unwrap_or(usize::MAX);
        let is_method = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));

        let rest = text.strip_prefix('@').unwrap_or(text);
        let (parents_depth, rest) = match rest.split_once('+') {
            Some((digits, rest)) if is_depth(digits) => (depth(digits), rest),
            _ => (0, rest),
        };
        let (children_depth, rest) = match rest.rsplit_once('+') {
            Some((rest, digits)) if is_depth(digits) => (depth(digits), rest),
            _ => (0, rest),
        };
        let (method, value) =
            rest.split_once(':').filter(|(method, _)| is_method(method)).unwrap_or((implied_method(rest), rest));
        let relatives = GraphOperators { childrens_parents: text.starts_with('@'), parents_depth, children_depth };
        Self { method, value, relatives }
    }

    pub fn check(&self, indirect: IndirectSelection) -> Result<Spec> {
        if self.relatives.childrens_parents && self.relatives.children_depth > 0 {
            let error = Diagnostic::runtime(format!("`{}` has both `@` before it and `+` after it", self.value));
            return Err(error.hint("`@` takes in the children already: leave out the `+`"));
        }
        let mut names = self.method.split('.');
        let criterion = Criterion {
            method: names.next().unwrap_or_default().parse()?,
            arguments: names.map(str::to_owned).collect(),
            value: self.value.to_owned(),
            relatives: self.relatives,
            indirect,
        };
        Ok(Spec(Arc::new(Expression::Criterion(criterion))))
    }
}

fn implied_method(value: &str) -> &'static str {
    let extension = value.rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    if value.contains(std::path::is_separator) {
        "path"
    } else if matches!(extension.as_deref(), Some("sql" | "py" | "csv")) {
        "file"
    } else {
        "fqn"
    }
}

impl Spec {
    /// Reads `--select` and `--exclude`: a space is a union, and a comma an intersection. No `select` means all.
    pub fn from_flags(select: &[String], exclude: &[String], indirect: IndirectSelection) -> Result<Self> {
        let included = if select.is_empty() {
            Self::set(
                Operator::Union,
                vec![RawCriterion::of("fqn:*").check(indirect)?, RawCriterion::of("source:*").check(indirect)?],
            )
        } else {
            Self::typed_union(select, indirect)?
        };
        if exclude.is_empty() {
            return Ok(included);
        }
        Ok(Self::set(Operator::Difference, vec![included, Self::typed_union(exclude, indirect)?]))
    }

    fn typed_union(values: &[String], indirect: IndirectSelection) -> Result<Self> {
        let set = |operator, parts, typed| Self(Arc::new(Expression::Set(Set { operator, parts, indirect, typed })));
        let intersection = |word: &str| {
            let parts = word.split(',').map(|part| RawCriterion::of(part).check(indirect)).collect::<Result<_>>()?;
            Ok(set(Operator::Intersection, parts, Some(word.to_owned())))
        };
        let parts =
            values.iter().flat_map(|value| value.split_whitespace()).map(intersection).collect::<Result<_>>()?;
        Ok(set(Operator::Union, parts, None))
    }

    pub(super) fn set(operator: Operator, parts: Vec<Self>) -> Self {
        Self(Arc::new(Expression::Set(Set { operator, parts, indirect: IndirectSelection::Eager, typed: None })))
    }
}
