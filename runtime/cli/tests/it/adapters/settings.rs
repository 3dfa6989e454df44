//! `--skip-unchanged` follows what an adapter's macros read while they build.

use serde_json::{Value, json};

use super::Workshop;
use crate::support::{Project, Run};

fn capped_by(cap: &str) -> Workshop {
    let macros = format!(
        "{{% macro odd__create_table_as(temporary, relation, sql) %}}
            create table {{{{ relation }}}} as select * from ({{{{ sql }}}}) limit {{{{ {cap} }}}}
        {{% endmacro %}}"
    );
    let project = Project::on_duckdb().with_table_model("some", "from range(6)");
    Workshop::with_adapter(project, json!({"profile": [{"name": "row_cap"}]}), &macros)
}

/// The number of rows, or None if the model was left out.
fn built(workshop: &Workshop, arguments: &str, cap: &str) -> Option<String> {
    Run::of(workshop.command(&format!("run --skip-unchanged {arguments}")).env("CAP", cap)).exits_with(0);
    let is_skipped = workshop.0.result("some")["adapter_response"]["skip_reason"] == "unchanged";
    (!is_skipped).then(|| workshop.0.rows("select count(*) from main.\"some\"").concat().concat())
}

fn on_target(workshop: Workshop, mut fields: Value) -> Workshop {
    fields["type"] = "odd".into();
    Workshop(workshop.0.with_profile(fields))
}

#[test]
fn a_field_of_the_target() {
    for cap in ["target.row_cap", "target.get('row_cap')", "dict(target.items())['row_cap']"] {
        let mut workshop = capped_by(cap);
        for (row_cap, rows) in [(2, Some("2")), (2, None), (100, Some("6"))] {
            workshop = on_target(workshop, json!({"row_cap": row_cap}));
            assert_eq!(built(&workshop, "", "").as_deref(), rows, "{cap}");
        }
        let workshop = on_target(workshop, json!({"row_cap": 100, "threads": 7}));
        assert_eq!(built(&workshop, "", "").is_some(), cap.contains("items"), "{cap}");
    }
}

#[test]
fn a_var_and_what_its_jinja_reads() {
    let workshop = capped_by("var('cap', 1)");
    for (vars, rows) in [("{}", Some("1")), ("{other: 1}", None), ("{cap: 2}", Some("2")), ("{cap: 2}", None)] {
        assert_eq!(built(&workshop, &format!("--vars '{vars}'"), "").as_deref(), rows, "{vars}");
    }
    let workshop = Workshop(workshop.0.with_settings("vars: {cap: \"{{ env_var('CAP') }}\"}"));
    for (cap, rows) in [("3", Some("3")), ("3", None), ("4", Some("4"))] {
        assert_eq!(built(&workshop, "", cap).as_deref(), rows);
    }
}

#[test]
fn the_runs_id_and_a_description() {
    let workshop = capped_by("invocation_id | length");
    (0..2).for_each(|_| assert!(built(&workshop, "", "").is_some()));

    let workshop = capped_by("model.description | length");
    for (description, rows) in [("ab", Some("2")), ("ab", None), ("abc", Some("3"))] {
        workshop.0.write("models/some.yml", format!("models: [{{name: some, description: {description}}}]"));
        assert_eq!(built(&workshop, "", "").as_deref(), rows);
    }
}
