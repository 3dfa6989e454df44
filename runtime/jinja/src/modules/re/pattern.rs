//! A compiled pattern, and its searches.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, OnceLock};

use fancy_regex::{Regex, RegexBuilder, RegexInput};
use parking_lot::Mutex;

use super::found::{Match, Spans};
use super::replacement::Replacement;
use super::syntax::{Flags, translate};
use crate::args::Optional;
use crate::error::fail;
use crate::limits::check_text;
use crate::types::string::byte_offset;
use crate::{Args, Error, Generator, Method, Object, Result, Value};

const CACHED_PATTERNS: usize = 512;
const BACKTRACK_LIMIT: usize = 100_000_000;

pub(super) struct Pattern {
    source: String,
    flags: Flags,
    regex: Regex,
    /// For `fullmatch`.
    to_the_end: OnceLock<Option<Regex>>,
    /// For the search that follows an empty match.
    not_empty: OnceLock<Option<Regex>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Anchor {
    None,
    Start,
    Both,
}

fn builder(translated: &str) -> RegexBuilder {
    let mut builder = RegexBuilder::new(translated);
    builder.backtrack_limit(BACKTRACK_LIMIT);
    builder
}

impl Pattern {
    pub fn cached(pattern: &Value, flags: i64) -> Result<Value> {
        static CACHE: LazyLock<Mutex<HashMap<(String, Flags), Value>>> = LazyLock::new(Mutex::default);
        if pattern.downcast::<Self>().is_some() {
            return if flags == 0 { Ok(pattern.clone()) } else { fail!("a compiled pattern takes no flags") };
        }
        let key = (pattern.try_str()?.to_owned(), Flags(flags));
        if let Some(compiled) = CACHE.lock().get(&key) {
            return Ok(compiled.clone());
        }
        let regex = translate(&key.0, key.1)
            .and_then(|translated| builder(&translated).build().map_err(|error| Error::new(error.to_string())))
            .map_err(|cause| Error::new(format!("{pattern:?} is not a valid regular expression: {cause}")))?;
        let (source, flags) = key.clone();
        let compiled =
            Value::from(Self { source, flags, regex, to_the_end: OnceLock::new(), not_empty: OnceLock::new() });
        let mut cache = CACHE.lock();
        if cache.len() >= CACHED_PATTERNS {
            cache.clear();
        }
        cache.insert(key, compiled.clone());
        Ok(compiled)
    }

    pub fn group_count(&self) -> usize {
        self.regex.captures_len() - 1
    }

    pub fn group_names(&self) -> impl Iterator<Item = (&str, usize)> {
        self.regex.capture_names().enumerate().filter_map(|(index, name)| Some((name?, index)))
    }

    /// The number of a group that is given by number or by name.
    pub fn group_index(&self, group: &Value) -> Result<usize> {
        let index = match group.as_str() {
            Some(wanted) => self.group_names().find(|(name, _)| *name == wanted).map(|(_, index)| index),
            None => group.as_i64().and_then(|index| usize::try_from(index).ok()),
        };
        let index = index.filter(|index| *index <= self.group_count());
        index.ok_or_else(|| Error::new(format!("the pattern has no group {group:?}")))
    }

    fn run(&self, regex: Option<&Regex>, text: &str, start: usize, anchored: bool) -> Result<Option<Spans>> {
        let Some(regex) = regex.filter(|_| start <= text.len()) else { return Ok(None) };
        match regex.captures_input(RegexInput::new(text).from_pos(start).anchored(anchored)) {
            Ok(found) => Ok(found.map(|found| Spans((0..found.len()).map(|i| Some(found.get(i)?.range())).collect()))),
            Err(error) => fail!("the regular expression '{}' gave up: {error}", self.source),
        }
    }

    /// Up to `limit` matches. As in Python, an empty one may touch the one before, and a longer one may follow it.
    fn all(&self, text: &str, mut start: usize, limit: usize) -> Result<Vec<Spans>> {
        let (mut all, mut after_empty) = (Vec::new(), false);
        while all.len() < limit {
            let mut found = None;
            if after_empty {
                let not_empty =
                    self.not_empty.get_or_init(|| builder(self.regex.as_str()).find_not_empty(true).build().ok());
                found = self.run(not_empty.as_ref(), text, start, true)?;
                start += text[start..].chars().next().map_or(1, char::len_utf8);
            }
            if found.is_none() {
                found = self.run(Some(&self.regex), text, start, false)?;
            }
            let Some(spans) = found else { break };
            (start, after_empty) = (spans.whole().end, spans.whole().is_empty());
            all.push(spans);
        }
        Ok(all)
    }

    fn find(self: Arc<Self>, args: Args, anchor: Anchor) -> Result<Value> {
        let (string, window) = window(args)?;
        let to_the_end = || builder(&format!(r"{}\z", self.regex.as_str())).build().ok();
        let regex =
            if anchor == Anchor::Both { self.to_the_end.get_or_init(to_the_end).as_ref() } else { Some(&self.regex) };
        let found = self.run(regex, &string.try_str()?[..window.end], window.start, anchor != Anchor::None)?;
        Ok(found.map(|spans| Match { pattern: self, string, spans, window }).into())
    }

    fn find_iter(self: Arc<Self>, args: Args) -> Result<Value> {
        let (string, window) = window(args)?;
        let all = self.all(&string.try_str()?[..window.end], window.start, usize::MAX)?.into_iter();
        Generator::over(all.map(move |spans| {
            Ok(Match { pattern: self.clone(), string: string.clone(), spans, window: window.clone() }.into())
        }))
    }

    fn find_all(&self, args: Args) -> Result<Value> {
        let (string, window) = window(args)?;
        let text = &string.try_str()?[..window.end];
        let item = |spans: Spans| match self.group_count() {
            only @ (0 | 1) => spans.text(text, only).unwrap_or_default().into(),
            groups => Value::tuple((1..=groups).map(|group| spans.text(text, group).unwrap_or_default())),
        };
        Ok(self.all(text, window.start, usize::MAX)?.into_iter().map(item).collect())
    }

    fn split(&self, args: Args) -> Result<Value> {
        let ([string], [most]) = args.bind("split", ["string"], ["maxsplit"])?;
        let (text, mut parts, mut end) = (string.try_str()?, Vec::new(), 0);
        for spans in self.all(text, 0, limit(&most)?)? {
            parts.push(Some(&text[end..spans.whole().start]));
            parts.extend((1..=self.group_count()).map(|group| spans.text(text, group)));
            end = spans.whole().end;
        }
        parts.push(Some(&text[end..]));
        Ok(parts.into())
    }

    /// The new text, and the number of replacements.
    fn substitute(self: Arc<Self>, args: Args) -> Result<(String, usize)> {
        let ([repl, string], [count]) = args.bind("sub", ["repl", "string"], ["count"])?;
        let template = (!repl.is_callable()).then(|| Replacement::parse(repl.try_str()?, &self)).transpose()?;
        let (text, mut out, mut end) = (string.try_str()?, String::new(), 0);
        let all = self.all(text, 0, limit(&count)?)?;
        let count = all.len();
        for spans in all {
            out.push_str(&text[end..spans.whole().start]);
            end = spans.whole().end;
            if let Some(template) = &template {
                out.extend(template.expand(text, &spans));
            } else {
                let found = Match { pattern: self.clone(), string: string.clone(), spans, window: 0..text.len() };
                out.push_str(Some(repl.call(Args::of([found.into()]))?).str_or("")?);
            }
            check_text(out.len())?;
        }
        Ok((out + &text[end..], count))
    }
}

/// The string of a search, and the bytes of it between `pos` and `endpos`.
fn window(args: Args) -> Result<(Value, std::ops::Range<usize>)> {
    let ([string], [start, end]) = args.bind("the search", ["string"], ["pos", "endpos"])?;
    let text = string.try_str()?;
    let offset = |position: &Value| position.try_i64().map(|position| byte_offset(text, position.max(0) as usize));
    let window = start.given().map_or(Ok(0), offset)?..end.given().map_or(Ok(text.len()), offset)?;
    Ok((string, window))
}

/// Zero means no limit.
fn limit(count: &Option<Value>) -> Result<usize> {
    count.int_or(0).map(|count| if count == 0 { usize::MAX } else { count.max(0) as usize })
}

fn shared_method(body: fn(Arc<Pattern>, Args) -> Result<Value>) -> Method {
    Method::on_value(move |this, args| body(this.downcast_arc().ok_or_else(|| this.unexpected("a pattern"))?, args))
}

impl Object for Pattern {
    fn type_name(&self) -> &str {
        "Pattern"
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok(Some(match name {
            "pattern" => self.source.as_str().into(),
            "flags" => (self.flags.0 | if self.flags.has(Flags::ASCII) { 0 } else { Flags::UNICODE.0 }).into(),
            "groups" => self.group_count().into(),
            "groupindex" => Value::dict(self.group_names()),
            _ => return Ok(None),
        }))
    }

    fn method(&self, name: &str) -> Option<Method> {
        Some(match name {
            "search" => shared_method(|this, args| this.find(args, Anchor::None)),
            "match" => shared_method(|this, args| this.find(args, Anchor::Start)),
            "fullmatch" => shared_method(|this, args| this.find(args, Anchor::Both)),
            "finditer" => shared_method(Self::find_iter),
            "findall" => Method::new(Self::find_all),
            "split" => Method::new(Self::split),
            "sub" => shared_method(|this, args| Ok(this.substitute(args)?.0.into())),
            "subn" => shared_method(|this, args| {
                this.substitute(args).map(|(text, count)| Value::tuple([Value::from(text), count.into()]))
            }),
            _ => return None,
        })
    }

    fn repr(&self) -> String {
        let flags = Flags::NAMED.iter().filter(|(.., flag)| self.flags.has(*flag) && *flag != Flags::UNICODE);
        let flags = flags.map(|(_, name, _)| format!("re.{name}")).collect::<Vec<_>>().join("|");
        format!("re.compile({:?}{}{flags})", Value::from(&self.source), if flags.is_empty() { "" } else { ", " })
    }
}
