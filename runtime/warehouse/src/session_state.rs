//! Tells whether SQL may leave something on its connection that the next node would meet.
//!
//! It errs towards yes, which only costs a reset. What a function or a trigger does cannot be read from the words, so
//! after a no the transport still undoes side effects, where its warehouse has any.

const STATELESS: [&str; 16] = [
    "select", "with", "insert", "update", "delete", "merge", "create", "alter", "drop", "comment", "grant", "revoke",
    "truncate", "refresh", "describe", "explain",
];
const STATEFUL: [&str; 11] = [
    "temp",
    "temporary",
    "volatile",
    "pg_temp",
    "call",
    "set_config",
    "setseed",
    "pg_advisory_lock",
    "pg_advisory_lock_shared",
    "pg_try_advisory_lock",
    "pg_try_advisory_lock_shared",
];

pub(crate) fn may_change_session(sql: &str) -> bool {
    // A user variable, where `select` can set one.
    sql.contains(":=")
        || sql.split(';').any(|statement| {
            let mut words = statement.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
            let is_among = |word: &str, list: &[&str]| list.iter().any(|listed| listed.eq_ignore_ascii_case(word));
            // A leading comment could hide the verb.
            statement.trim_start().starts_with(['-', '/'])
                || words.clone().nth(1).is_some_and(|object| object.eq_ignore_ascii_case("session"))
                || words.next().is_some_and(|verb| !is_among(verb, &STATELESS))
                || words.any(|word| is_among(word, &STATEFUL))
        })
}

#[cfg(test)]
mod tests {
    use super::may_change_session;

    #[test]
    fn plain_statements_leave_nothing_and_the_rest_may() {
        assert!(!may_change_session("\ncreate table t as (select temperature from u);\ninsert into t values (1);"));
        for sql in [
            "select 1; SET ROLE x",
            "create temp table t (a int)",
            "-- select\nuse other",
            "select set_config()",
            "select @n := 1",
            "with p as procedure() returns int as $$ 1 $$ call p()",
            "alter session set a = 1",
        ] {
            assert!(may_change_session(sql), "{sql}");
        }
    }
}
