//! A node's columns are made for Jinja only when they are needed, and no template can tell.

use crate::support::Project;

#[test]
fn every_way_to_read_a_node_finds_its_columns() {
    for node in ["model", "config.model.to_dict()"] {
        for (read, expected) in [
            ("node.columns | list", "['id']"),
            ("node.get('columns') | list", "['id']"),
            ("node.copy().columns | list", "['id']"),
            ("dict(node).columns | list", "['id']"),
            ("node.items() | selectattr(0, 'eq', 'columns') | first | last | list", "['id']"),
            ("fromjson(tojson(node)).columns | list", "['id']"),
            ("node.pop('columns') | list ~ ('columns' in node)", "['id']False"),
            ("node.update(columns=1) or node.columns", "1"),
            ("node.columns.update(more=1) or node.columns | list", "['id', 'more']"),
            ("(node | list).index('columns') - (node | list).index('description')", "1"),
        ] {
            let sql = format!("{{% set node = {node} %}}{{% if execute %}}{{{{ {read} }}}}{{% endif %}}");
            let project = Project::on_duckdb()
                .with_file("models/schema.yml", "models: [{name: a, columns: [{name: id}]}]")
                .with_model("a", &sql);
            project.rabbet("compile").exits_with(0);
            assert_eq!(project.read("target/compiled/demo/models/a.sql"), expected, "{sql}");
        }
    }
}
