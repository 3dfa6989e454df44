//! What the warehouse says of its functions and settings. A function that it does not call pure is not.

use std::collections::{BTreeMap, HashMap, HashSet};

use rabbet_contract::rows::from_rows;
use rabbet_contract::{ProofQuestion, SessionFacts};
use rabbet_sql::{Mentions, Reader, TimeTypes};
use rabbet_warehouse::Session;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::doubt::{Doubt, Proof, doubt};
use crate::survey::Surveyor;

#[derive(Deserialize)]
struct SettingsRow {
    digest: String,
    default_database: Option<String>,
    ddl_trigger: Option<String>,
}

/// [`ProofQuestion::Functions`] says what each field means.
#[derive(Deserialize)]
struct FunctionRow {
    name: String,
    position: Option<Position>,
    arguments: Option<usize>,
    verdict: Verdict,
    version: Option<String>,
    body: Option<String>,
}

/// Whether a call stands in `from`, or outside it.
#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Position {
    Table,
    Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Pure,
    Defined,
    Impure,
    Bare,
    Pervasive,
    Operator,
    Time,
}

/// One overload, or several that are alike.
struct Overload {
    is_table: Option<bool>,
    arguments: Option<usize>,
    purity: Purity,
    /// Empty for one that is built in.
    version: String,
}

enum Purity {
    Pure,
    /// As pure as this query.
    Defined(String),
    Impure,
}

#[derive(Default)]
pub struct SessionSettings {
    pub digest: String,
    pub default_database: Option<String>,
    /// Whether making or dropping a relation may write any table.
    pub has_ddl_triggers: bool,
    pub time_types: TimeTypes,
    functions: HashMap<String, Vec<Overload>>,
    bare: HashSet<String>,
    impure_operators: Vec<String>,
    /// Whether only built-in functions are known, so that a name with a prefix is none of them.
    is_allow_list: bool,
}

/// By name, what moves when a function that was called does.
pub type Versions = BTreeMap<String, Vec<String>>;

pub fn ask<Row: DeserializeOwned>(session: &Session, question: &ProofQuestion) -> Proof<Vec<Row>> {
    let Some(rows) = session.answer_for_proof(question)? else {
        return doubt("its adapter cannot prove that nothing changed");
    };
    from_rows(&rows).map_err(|error| Doubt(format!("its adapter gives a row that cannot be read, in {error}")))
}

impl Overload {
    fn takes(&self, arguments: usize) -> bool {
        self.arguments.is_none_or(|count| count == arguments)
    }

    fn is_built_in(&self) -> bool {
        self.version.is_empty()
    }
}

impl SessionSettings {
    pub fn read(session: &Session, surveyor: Option<&Surveyor>) -> Proof<Self> {
        if let Some(surveyor) = surveyor {
            let mut facts = session.survey_session()?.map_err(Doubt)?;
            *surveyor.memo.lock() = facts.memo.take();
            return Ok(Self::of_survey(facts));
        }
        let Some(row) = ask::<SettingsRow>(session, &ProofQuestion::Surroundings)?.pop() else {
            return doubt("the warehouse's settings cannot be read");
        };
        let mut found = Self {
            digest: row.digest,
            default_database: row.default_database.filter(|it| !it.is_empty()),
            has_ddl_triggers: row.ddl_trigger.is_some_and(|it| !it.is_empty()),
            ..Self::default()
        };
        for row in ask(session, &ProofQuestion::Functions)? {
            found.add(row)?;
        }
        Ok(found)
    }

    fn of_survey(facts: SessionFacts) -> Self {
        let (digest, default_database) = (crate::digest(&facts.settings), facts.default_database);
        let mut found = Self { digest, default_database, is_allow_list: true, ..Self::default() };
        for (names, is_table) in [(facts.pure_functions, false), (facts.pure_table_functions, true)] {
            for name in names {
                let pure =
                    Overload { is_table: Some(is_table), arguments: None, purity: Purity::Pure, version: "".into() };
                found.functions.entry(name).or_default().push(pure);
            }
        }
        for name in facts.added_functions {
            let added = Overload { is_table: None, arguments: None, purity: Purity::Impure, version: name.clone() };
            found.functions.entry(name).or_default().push(added);
        }
        found
    }

    fn add(&mut self, FunctionRow { name, position, arguments, verdict, version, body }: FunctionRow) -> Proof<()> {
        let purity = match verdict {
            Verdict::Pure => Purity::Pure,
            Verdict::Defined => body.map_or(Purity::Impure, Purity::Defined),
            Verdict::Impure => Purity::Impure,
            Verdict::Bare => {
                self.bare.insert(name.clone());
                Purity::Impure
            }
            Verdict::Pervasive => return doubt(format!("any query may call the database's own `{name}`")),
            Verdict::Operator => {
                self.impure_operators.push(name);
                return Ok(());
            }
            Verdict::Time => {
                self.time_types.add(name, arguments == Some(1));
                return Ok(());
            }
        };
        let is_table = position.map(|position| position == Position::Table);
        let overload = Overload { is_table, arguments, purity, version: version.unwrap_or_default() };
        self.functions.entry(name).or_default().push(overload);
        Ok(())
    }

    /// Passes if the query's result depends only on the relations that it names, and on the text that it casts to a
    /// time. Notes the functions' versions.
    pub fn check_purity(&self, reader: &Reader, mentions: &Mentions, versions: &mut Versions) -> Proof<()> {
        self.check(reader, mentions, versions, &mut HashSet::new())
    }

    fn check<'s>(
        &'s self,
        reader: &Reader,
        mentions: &Mentions,
        versions: &mut Versions,
        bodies: &mut HashSet<&'s str>,
    ) -> Proof<()> {
        reader.check_words(mentions)?;
        let is_written = |operator: &&String| mentions.signs.iter().any(|signs| signs.contains(*operator));
        let word = mentions.words.iter().find(|word| self.bare.contains(*word));
        if let Some(used) = word.or_else(|| self.impure_operators.iter().find(is_written)) {
            return doubt(format!("uses `{used}`, which is not known to be pure"));
        }
        let is_unlisted = |name: &&String| self.is_allow_list && !self.functions.contains_key(*name);
        if let Some(name) = mentions.qualified_calls.iter().find(is_unlisted) {
            return doubt(format!("calls `{name}`, which is not known to be pure"));
        }
        for (name, overloads) in self.called(reader, mentions) {
            let mut is_pure = |overload: &&'s Overload| match &overload.purity {
                Purity::Pure => true,
                Purity::Impure => false,
                Purity::Defined(body) if !bodies.insert(body) => true,
                Purity::Defined(body) => reader.query(body).is_ok_and(|body| {
                    body.relations.is_empty()
                        && self.time_types.are_cast_to(&body) == Ok(false)
                        && self.check(reader, &body, versions, bodies).is_ok()
                }),
            };
            if overloads.is_empty() || !overloads.iter().all(&mut is_pure) {
                return doubt(format!("calls `{name}`, which is not known to be pure"));
            }
            for overload in overloads.iter().filter(|overload| !overload.is_built_in()) {
                let known = versions.entry(name.clone()).or_default();
                if let Err(place) = known.binary_search(&overload.version) {
                    known.insert(place, overload.version.clone());
                }
            }
        }
        Ok(())
    }

    /// Whether no one has added a function of this name.
    pub fn is_built_in(&self, name: &str) -> bool {
        self.functions.get(name).into_iter().flatten().all(Overload::is_built_in)
    }

    /// The mentions, less these words and functions. A name that someone has given to a function of their own stays.
    pub fn without(&self, mentions: &Mentions, names: &[&String]) -> Mentions {
        let stays = |name: &String| !(names.contains(&name) && self.is_built_in(name) && !self.bare.contains(name));
        let mut rest = mentions.clone();
        rest.calls.retain(|call| stays(&call.name));
        rest.applied.retain(stays);
        rest.words.retain(stays);
        rest
    }

    /// Whether the query may call a function that someone added, and that may do anything.
    pub fn calls_unknown_code(&self, reader: &Reader, mentions: &Mentions) -> bool {
        let mut overloads = self.called(reader, mentions).into_iter().flat_map(|(_, overloads)| overloads);
        overloads.any(|overload| !overload.is_built_in() && matches!(overload.purity, Purity::Impure))
    }

    /// Each name that the query may call, with the overloads that it may mean. A sure call may have none.
    fn called<'m>(&self, reader: &Reader, mentions: &'m Mentions) -> Vec<(&'m String, Vec<&Overload>)> {
        let among = |name: &'m String, fits: &dyn Fn(&Overload) -> bool| -> (_, Vec<_>) {
            (name, self.functions.get(name).into_iter().flatten().filter(|it| fits(it)).collect())
        };
        let sure = mentions.calls.iter().map(|call| {
            among(&call.name, &|it| it.takes(call.arguments) && it.is_table.is_none_or(|is| is == call.is_table))
        });
        let unparsed = mentions.applied.iter().map(|name| among(name, &|it| !it.is_built_in()));
        let fields = mentions.fields.iter().map(|name| among(name, &|it| it.takes(1)));
        let columns = mentions.columns.iter().map(|name| among(name, &|it| it.takes(1) && !it.is_built_in()));
        let dotted = fields.chain(columns).filter(|_| reader.has_field_calls());
        sure.chain(unparsed.chain(dotted).filter(|(_, overloads)| !overloads.is_empty())).collect()
    }
}
