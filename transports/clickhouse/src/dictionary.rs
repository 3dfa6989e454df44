//! Gives a dictionary the profile's password, with which it reads its own server. No macro or log ever has it.

use std::borrow::Cow;

use rabbet_sql::{Syntax, code, starts_with};

const PLACE: [&str; 6] = ["source", "(", "clickhouse", "(", "password", "rabbet_profile_password"];

/// The place counts only in a dictionary that names no other server.
pub fn with_password<'s>(sql: &'s str, password: &str, syntax: &Syntax) -> Cow<'s, str> {
    if !starts_with(sql, &["create", "or", "replace", "dictionary"], syntax) {
        return sql.into();
    }
    let tokens: Vec<_> = code(sql, syntax).collect();
    let start = tokens.windows(PLACE.len()).position(|run| run.iter().zip(PLACE).all(|(token, word)| token.is(word)));
    let Some((place, rest)) = start.and_then(|start| tokens[start + PLACE.len() - 1..].split_first()) else {
        return sql.into();
    };
    // Each key has one value, so anything else at a key's place could name a host.
    let keys = rest.iter().step_by(2).take_while(|token| !token.is(")"));
    if !keys.into_iter().all(|key| key.is_any(&["user", "db", "table", "query", "update_field", "update_lag"])) {
        return sql.into();
    }
    format!("{}{}{}", &sql[..place.start], syntax.literal(password), &sql[place.end()..]).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(sql: &str) -> String {
        with_password(sql, "it's", &Syntax::default()).into_owned()
    }

    #[test]
    fn the_password_goes_only_into_a_dictionary_of_the_same_server() {
        let dictionary =
            |keys: &str| format!("create or replace dictionary d (id Int8) source(clickhouse({keys})) layout(flat())");
        let own = "password rabbet_profile_password user 'ann' query 'select host from t'";
        assert_eq!(sent(&dictionary(own)), dictionary("password 'it''s' user 'ann' query 'select host from t'"));
        for sql in [
            dictionary("password rabbet_profile_password user 'ann' `host` 'elsewhere'"),
            dictionary("host 'elsewhere' password rabbet_profile_password"),
            "select source(clickhouse(password rabbet_profile_password))".into(),
        ] {
            assert_eq!(sent(&sql), sql);
        }
    }
}
