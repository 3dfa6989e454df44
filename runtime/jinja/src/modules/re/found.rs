//! A match, and its groups.

use std::ops::Range;
use std::sync::Arc;

use super::pattern::Pattern;
use super::replacement::Replacement;
use crate::{Args, Method, Object, Result, Value};

/// The bytes that each group matched; the first is the whole match.
pub(super) struct Spans(pub Vec<Option<Range<usize>>>);

impl Spans {
    pub fn whole(&self) -> Range<usize> {
        self.0.first().cloned().flatten().unwrap_or_default()
    }

    pub fn text<'t>(&self, string: &'t str, group: usize) -> Option<&'t str> {
        string.get(self.0.get(group)?.clone()?)
    }
}

pub(super) struct Match {
    pub pattern: Arc<Pattern>,
    pub string: Value,
    pub spans: Spans,
    /// The bytes that were searched.
    pub window: Range<usize>,
}

impl Match {
    fn string(&self) -> &str {
        self.string.as_str().unwrap_or_default()
    }

    fn text_or(&self, group: usize, default: &Option<Value>) -> Value {
        self.spans.text(self.string(), group).map_or_else(|| default.clone().into(), Value::from)
    }

    fn group(&self, group: &Value) -> Result<Value> {
        Ok(self.text_or(self.pattern.group_index(group)?, &None))
    }

    /// In characters, and -1 for a group that took no part.
    fn span_of(&self, group: usize) -> [i64; 2] {
        let characters = |bytes| self.string()[..bytes].chars().count() as i64;
        self.spans.0.get(group).cloned().flatten().map_or([-1, -1], |span| [span.start, span.end].map(characters))
    }

    fn span(&self, args: Args) -> Result<[i64; 2]> {
        let ([], [group]) = args.bind("span", [], ["group"])?;
        Ok(self.span_of(group.map_or(Ok(0), |group| self.pattern.group_index(&group))?))
    }

    /// The group that closed last: of those that end furthest, the outermost.
    fn last_index(&self) -> Option<usize> {
        let groups = self.spans.0.iter().enumerate().skip(1).rev();
        groups.filter_map(|(index, span)| Some((index, span.as_ref()?.end))).max_by_key(|(_, end)| *end).map(|(i, _)| i)
    }
}

impl Object for Match {
    fn type_name(&self) -> &str {
        "Match"
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok(Some(match name {
            "string" => self.string.clone(),
            "re" => Value::shared(self.pattern.clone()),
            "pos" => self.string()[..self.window.start].chars().count().into(),
            "endpos" => self.string()[..self.window.end].chars().count().into(),
            "regs" => Value::tuple((0..self.spans.0.len()).map(|group| Value::tuple(self.span_of(group)))),
            "lastindex" => self.last_index().into(),
            "lastgroup" => {
                let last = self.pattern.group_names().find(|(_, index)| Some(*index) == self.last_index());
                last.map(|(name, _)| name).into()
            }
            _ => return Ok(None),
        }))
    }

    fn method(&self, name: &str) -> Option<Method> {
        Some(match name {
            "group" => Method::new(|this: &Self, args| match &args.only_positional("group")?[..] {
                [] => Ok(this.text_or(0, &None)),
                [group] => this.group(group),
                groups => groups.iter().map(|group| this.group(group)).collect::<Result<Vec<_>>>().map(Value::tuple),
            }),
            "groups" => Method::new(|this: &Self, args| {
                let ([], [default]) = args.bind("groups", [], ["default"])?;
                Ok(Value::tuple((1..=this.pattern.group_count()).map(|group| this.text_or(group, &default))))
            }),
            "groupdict" => Method::new(|this: &Self, args| {
                let ([], [default]) = args.bind("groupdict", [], ["default"])?;
                Ok(Value::dict(this.pattern.group_names().map(|(name, group)| (name, this.text_or(group, &default)))))
            }),
            "span" => Method::new(|this: &Self, args| this.span(args).map(Value::tuple)),
            "start" => Method::new(|this: &Self, args| Ok(this.span(args)?[0].into())),
            "end" => Method::new(|this: &Self, args| Ok(this.span(args)?[1].into())),
            "expand" => Method::new(|this: &Self, args| {
                let template = Replacement::parse(args.one("expand", "template")?.try_str()?, &this.pattern)?;
                Ok(template.expand(this.string(), &this.spans).collect::<String>().into())
            }),
            _ => return None,
        })
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        Ok(self.group(key).ok())
    }

    fn repr(&self) -> String {
        let [start, end] = self.span_of(0);
        format!("<re.Match object; span=({start}, {end}), match={:?}>", self.text_or(0, &None))
    }
}
