//! What the warehouse says of its functions and settings. A function that it does not call pure is not.

use std::collections::{BTreeMap, HashMap, HashSet};

use rabbet_contract::ProofQuestion;
use rabbet_warehouse::Session;

use crate::doubt::{Doubt, Proof, doubt};
use crate::sql::{Mentions, Reader, TimeTypes};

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

pub struct Surroundings {
    pub settings: String,
    pub default_database: Option<String>,
    /// Whether making or dropping a relation may write any table.
    pub has_ddl_triggers: bool,
    pub time_types: TimeTypes,
    functions: HashMap<String, Vec<Overload>>,
    bare: HashSet<String>,
    impure_operators: Vec<String>,
}

/// By name, what moves when a function that was called does.
pub type Versions = BTreeMap<String, Vec<String>>;

pub fn ask(session: &Session, question: &ProofQuestion) -> Proof<Vec<Vec<Option<String>>>> {
    session.answer_for_proof(question)?.ok_or_else(|| Doubt("its adapter cannot prove that nothing changed".into()))
}

/// The first cells of a row, with empty text for a null.
pub fn cells<const N: usize>(row: Vec<Option<String>>) -> [String; N] {
    let mut row = row.into_iter();
    std::array::from_fn(|_| row.next().flatten().unwrap_or_default())
}

impl Overload {
    fn takes(&self, arguments: usize) -> bool {
        self.arguments.is_none_or(|count| count == arguments)
    }

    fn is_built_in(&self) -> bool {
        self.version.is_empty()
    }
}

impl Surroundings {
    pub fn read(session: &Session) -> Proof<Self> {
        let [settings, database, ddl_trigger] = match ask(session, &ProofQuestion::Surroundings)?.pop() {
            Some(row) => cells(row),
            None => return doubt("the warehouse's settings cannot be read"),
        };
        let mut found = Self {
            settings,
            default_database: Some(database).filter(|it| !it.is_empty()),
            has_ddl_triggers: !ddl_trigger.is_empty(),
            time_types: TimeTypes::default(),
            functions: HashMap::new(),
            bare: HashSet::new(),
            impure_operators: Vec::new(),
        };
        for row in ask(session, &ProofQuestion::Functions)? {
            let [name, place, arguments, verdict, version, body] = cells(row);
            let purity = match verdict.as_str() {
                "pure" => Purity::Pure,
                "defined" => Purity::Defined(body),
                "pervasive" => return doubt(format!("any query may call the database's own `{name}`")),
                "operator" => {
                    found.impure_operators.push(name);
                    continue;
                }
                "time" => {
                    found.time_types.add(name, arguments == "1");
                    continue;
                }
                _ => Purity::Impure,
            };
            found.bare.extend((verdict == "bare").then(|| name.clone()));
            let is_table = (!place.is_empty()).then(|| place == "table");
            let overload = Overload { is_table, arguments: arguments.parse().ok(), purity, version };
            found.functions.entry(name).or_default().push(overload);
        }
        Ok(found)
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
