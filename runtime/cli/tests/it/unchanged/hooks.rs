//! Hooks that cannot change rows.

use super::*;
use crate::support::on_both;

fn hooked(config: &str) -> String {
    format!("{{{{ config({config}) }}}} select * from @raw")
}

#[test]
fn only_a_hook_that_may_change_rows_forces_a_build() {
    on_both(|project| {
        let macros = "{% macro analyzed(table) %}analyze {{ table }}{% endmacro %}
            {% macro sneaky() %}{% if execute %}{% do run_query('delete from main.other') %}{% endif %}{% endmacro %}
            {% macro afterwards() %}{% if load_result('main') %}delete from main.other{% endif %}{% endmacro %}";
        let project = with_models(
            with_sources(project, &[]).with_file("macros/hooks.sql", macros),
            &[
                ("by_macro", &hooked("post_hook='{{ analyzed(this) }}'")),
                ("commented", &hooked("post_hook=\"comment on table {{ this }} is 'Orders.'\"")),
                ("late", &hooked("post_hook={'sql': 'analyze {{ this }}', 'transaction': false}")),
                ("deleting", &hooked("post_hook='analyze {{ this }}; delete from main.other'")),
                ("early", &hooked("pre_hook={'sql': 'analyze main.raw', 'transaction': false}")),
                ("in_jinja", &hooked("post_hook='{{ sneaky() }}'")),
                ("only_in_a_build", &hooked("post_hook='{{ afterwards() }}'")),
            ],
        )
        .with_profile(serde_json::json!({"threads": 1}));
        project.execute("create table main.other (n integer)");
        assert_eq!(skipped(&project), NONE);
        (0..2).for_each(|_| assert_eq!(skipped(&project), ["by_macro", "commented", "late"]));
    });
}

#[test]
fn what_a_hook_did_holds_after_a_skip() {
    let project = with_models(
        with_sources(Project::on_postgres(), &[]),
        &[
            ("granted", &hooked("post_hook='grant select on {{ this }} to public'")),
            ("indexed", &hooked("post_hook='create index on {{ this }} (id)'")),
            ("opening", &hooked("post_hook='grant usage on schema main to public'")),
        ],
    );
    let effects = "select has_table_privilege('public', 'main.granted', 'select')::int, \
        has_schema_privilege('public', 'main', 'usage')::int, (select count(*) from pg_indexes where tablename = 'indexed')";
    assert_eq!(skipped(&project), NONE);
    assert_eq!(ran(&project), NONE);
    assert_eq!(project.rows(effects), [["1", "1", "1"]]);

    let index = &project.rows("select indexname::text from pg_indexes where tablename = 'indexed'")[0][0];
    project.execute(&format!(
        "revoke select on granted from public; revoke usage on schema main from public; drop index {index}"
    ));
    assert_eq!(ran(&project), ["granted", "indexed"]);
    assert_eq!(project.rows(effects), [["1", "1", "1"]]);
}
