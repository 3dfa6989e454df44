//! Names as the warehouse stores them, by the adapter's rules.

use md5::{Digest, Md5};
use rabbet_context::Relation;
use rabbet_contract::{self as contract, Key, LetterCase, RelationRules};

pub(crate) fn for_adapter(relation: &Relation) -> contract::Relation {
    contract::Relation {
        database: relation.database.clone(),
        schema: relation.schema.clone(),
        name: relation.identifier.clone().unwrap_or_default(),
        sql: relation.render(),
    }
}

pub(crate) fn stored(rules: &RelationRules, name: &str, is_quoted: bool) -> String {
    let inner = name.strip_prefix(rules.quote_character).and_then(|rest| rest.strip_suffix(rules.quote_character));
    match rules.letter_case {
        // A project that turns quoting off can still put the quotes into a name.
        _ if !is_quoted && inner.is_some() => inner.unwrap_or(name).to_owned(),
        LetterCase::Lower if !is_quoted => name.to_ascii_lowercase(),
        LetterCase::Upper if !is_quoted => name.to_ascii_uppercase(),
        _ => name.to_owned(),
    }
}

/// A database as an adapter is told it. Where names turn to upper case, a quoted one in lower case is another.
pub(crate) fn database(rules: &RelationRules, name: &str, is_quoted: bool) -> String {
    if rules.letter_case == LetterCase::Upper { stored(rules, name, is_quoted) } else { name.to_owned() }
}

/// Letters and digits that no other call gives, in any process.
pub(crate) fn unique() -> String {
    let random = || std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), std::process::id());
    format!("{:016x}{:016x}", random(), random())
}

/// Whether two stored names name one thing.
pub(crate) fn are_same(rules: &RelationRules, a: &str, b: &str) -> bool {
    if rules.letter_case == LetterCase::Ignored { a.eq_ignore_ascii_case(b) } else { a == b }
}

/// One spelling for all the stored names that [`are_same`].
pub(crate) fn comparison_key(rules: &RelationRules, name: &str) -> String {
    if rules.letter_case == LetterCase::Ignored { name.to_ascii_lowercase() } else { name.to_owned() }
}

/// The stored names in each part of a key; none for a part that is an expression.
pub(crate) fn in_key(rules: &RelationRules, key: &Key) -> Vec<Option<Vec<String>>> {
    let names = |part| Some(rabbet_sql::column_names(part, rules)?.into_iter().map(|column| column.name).collect());
    key.parts().iter().map(|part| names(part)).collect()
}

pub(crate) fn md5_hex(text: &str) -> String {
    format!("{:x}", Md5::digest(text))
}

/// Adds a suffix. A name that would be too long is cut, and marked with a hash, so that no two names meet.
pub(crate) fn with_suffix(rules: &RelationRules, name: &str, suffix: &str) -> String {
    match rules.max_name_length {
        Some(most) if name.len() + suffix.len() > most => {
            let tail = format!("_{}{suffix}", &md5_hex(name)[..8]);
            format!("{}{tail}", &name[..name.floor_char_boundary(most.saturating_sub(tail.len()))])
        }
        _ => format!("{name}{suffix}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_that_start_alike_stay_apart() {
        let rules = RelationRules { max_name_length: Some(63), ..RelationRules::default() };
        let [a, b] = ["a", "b"].map(|end| with_suffix(&rules, &format!("{}{end}", "é".repeat(31)), "__dbt_tmp"));
        assert_ne!(a, b);
        assert!(a.len() <= 63 && a.ends_with("__dbt_tmp"));
    }
}
