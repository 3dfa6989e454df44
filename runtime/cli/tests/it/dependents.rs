//! On Postgres, a rebuild keeps whatever hangs on the model, or fails and changes nothing.

use crate::support::{Project, Run};

const COLUMNS: &str = "select {{ var('id', 1) }} as id, 'north' as {{ var('name', 'region') }}";

fn project() -> Project {
    let project = Project::on_postgres().with_table_model("shops", COLUMNS);
    project.rabbet("run").exits_with(0);
    project
}

fn rebuild(project: &Project, vars: &str) -> Run {
    project.rabbet(&format!("run --vars '{{{vars}}}'"))
}

#[test]
fn its_own_row_security_triggers_and_publications_stay() {
    let project = project();
    project.execute(
        "alter table shops enable row level security, force row level security, replica identity full;
         create policy southern on shops for select to pg_monitor using (region = 'south');
         create function refuse() returns trigger language plpgsql as 'begin raise exception ''guarded''; end';
         create trigger guard before delete on shops execute function refuse();
         create trigger idle before insert on shops execute function refuse();
         alter table shops disable trigger idle;
         create publication feed for table shops (id) where (id > 0) with (publish = 'insert');
         grant usage on schema main to pg_monitor; alter default privileges grant select on tables to pg_monitor",
    );
    let facts =
        "select relrowsecurity, relforcerowsecurity, relreplident::text, attnames::text, rowfilter, qual, roles::text
        from pg_class, pg_publication_tables, pg_policies where oid = 'shops'::regclass";
    let before = project.rows(facts);
    rebuild(&project, "id: 2").exits_with(0).omits("WARNING");
    assert_eq!((project.rows(facts), before.len()), (before, 1));
    assert_eq!(project.rows("set role pg_monitor; select count(*) from shops"), [["0"]]);
    project.execute("insert into shops values (3, 'south')");
    assert!(project.database().run("delete from shops").unwrap_err().message.contains("guarded"));

    rebuild(&project, "name: area").exits_with(1).prints("policy southern on table main.shops cannot be kept");
    assert_eq!(project.rows("select id from shops order by id"), [["2"], ["3"]]);
}

#[test]
fn a_view_model_keeps_reading_with_its_readers_rights() {
    let project = project().with_model("listed", "select id from {{ ref('shops') }}");
    project.rabbet("run").exits_with(0);
    project.execute("alter view listed set (security_invoker)");
    rebuild(&project, "id: 2").exits_with(0);
    let options = "select id, reloptions::text from listed, pg_class where relname = 'listed'";
    assert_eq!(project.rows(options), [["2", "{security_invoker=true}"]]);
}

#[test]
fn policies_that_its_hooks_make_are_the_hooks_to_decide() {
    let hook = "alter table {{ this }} enable row level security; create policy {{ var('policy') }} on {{ this }} using (true)";
    let project = Project::on_postgres()
        .with_settings(&format!("models: {{+post-hook: \"{hook}\"}}"))
        .with_table_model("shops", COLUMNS);
    rebuild(&project, "policy: first").exits_with(0);
    project.execute("create policy by_hand on shops as restrictive using (id > 0)");
    rebuild(&project, "policy: first").exits_with(0).omits("not kept");
    rebuild(&project, "policy: second").exits_with(0).prints("policy first on table main.shops is not kept");
    assert_eq!(project.rows("select polname::text from pg_policy order by 1"), [["by_hand"], ["second"]]);
}

#[test]
fn a_foreign_key_moves_with_its_unique_index_or_fails_the_model() {
    let project = project();
    project.execute(
        "alter table shops add primary key (id);
         create table staff (shop_id int constraint works_at references shops on delete cascade);
         insert into staff values (1)",
    );
    rebuild(&project, "name: area").exits_with(0);
    assert!(project.database().run("insert into staff values (9)").unwrap_err().message.contains("works_at"));
    rebuild(&project, "id: 2").exits_with(1).prints("constraint works_at on table main.staff cannot be kept");
    assert_eq!(project.rows("select id, shop_id from shops, staff"), [["1", "1"]]);
}

#[test]
fn functions_rules_and_a_parent_follow_the_new_table() {
    let project = project();
    project.execute(
        "create function all_shops() returns setof shops language sql as 'select * from main.shops';
         revoke execute on function all_shops from public;
         create view listed as select id from all_shops();
         create function top() returns int language sql return (select max(id) from shops);
         create table visits (shop_id int); create table tally (top int);
         create rule counted as on insert to visits do also insert into tally select max(id) from shops;
         create table places (id int, region text) partition by list (region);
         alter table places attach partition shops for values in ('north')",
    );
    rebuild(&project, "id: 2").exits_with(0);
    project.execute("insert into visits values (1)");
    let found =
        "select listed.id, top(), tally.top, places.id, has_function_privilege('pg_monitor', 'all_shops()', 'execute')
        from listed, tally, places";
    assert_eq!(project.rows(found), [["2", "2", "2", "2", "false"]]);
}

#[test]
fn what_cannot_be_moved_fails_the_model_by_name() {
    for (dependent, name) in [
        ("create table archive (shop shops)", "column shop of table main.archive"),
        ("create table outlets () inherits (shops)", "table main.outlets"),
    ] {
        let project = project();
        project.execute(dependent);
        rebuild(&project, "id: 2").exits_with(1).prints(name);
        assert_eq!(project.rows("select id from shops"), [["1"]]);
    }
}

#[test]
fn a_projects_own_materialization_moves_views_or_is_refused() {
    let macros = "{% materialization own, default %}
        {% set relation, existing = this.incorporate(type='table'), load_relation(this) %}
        {% set fresh, backup = make_intermediate_relation(relation), make_backup_relation(relation, 'table') %}
        {% call statement('main') %}{{ create_table_as(false, fresh, sql) }}{% endcall %}
        {% if existing %}
          {% do adapter.drop_relation(existing) if var('drops', false) else adapter.rename_relation(existing, backup) %}
        {% endif %}
        {% do adapter.rename_relation(fresh, relation) %}{% do adapter.commit() %}
        {% do drop_relation_if_exists(backup) %}{% do return({'relations': [relation]}) %}
        {% endmaterialization %}";
    let project = Project::on_postgres()
        .with_file("macros/own.sql", macros)
        .with_model("shops", &format!("{{{{ config(materialized='own') }}}} {COLUMNS}"));
    project.rabbet("run").exits_with(0);
    project.execute("create view report as select id from shops");
    rebuild(&project, "id: 2").exits_with(0);
    rebuild(&project, "id: 3, drops: true").exits_with(1).prints("view main.report would be dropped");
    assert_eq!(project.rows("select shops.id, report.id from shops, report"), [["2", "2"]]);
}

#[test]
fn a_model_can_retype_its_input_under_a_policy() {
    let project = project().with_model("wider", "{{ alter_column_type(ref('shops'), 'id', 'bigint') }} select 1 as n");
    project.execute("create policy positive on shops using (id > 0)");
    project.rabbet("run --select wider").exits_with(0);
    assert_eq!(project.rows("select pg_typeof(id)::text, qual from shops, pg_policies"), [["bigint", "(id > 0)"]]);
}

#[test]
fn a_view_on_stored_failures_reads_the_latest() {
    let project =
        project().with_file("tests/odd.sql", "select id from {{ ref('shops') }} where {{ var('fails', false) }}");
    project.rabbet("test --store-failures").exits_with(0);
    project.execute("create view report as select id from main_dbt_test__audit.odd");
    project.rabbet("test --store-failures --vars '{fails: true}'").exits_with(1).prints("Got 1 result");
    assert_eq!(project.rows("select id from report"), [["1"]]);
}
