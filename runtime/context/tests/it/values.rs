//! Relations, columns, tables and the base functions. Each expected text is what dbt-core 1.11 prints on Postgres.

use rabbet_context::{CellType, Column, Table, TableLayout};
use rabbet_jinja::{Date, Decimal, Value};

use crate::support::{Project, assert_prints, descriptor, failure, render};

#[test]
fn a_relation_behaves_as_dbts() {
    let context = Project::new().run().no_node();
    render(&context, r#"{% do context.update(r=api.Relation.create('db', 'main', 'or"ders', type='table')) %}"#);
    assert_prints(
        &context,
        &[
            ("r", r#""db"."main"."or""ders""#),
            (
                "[r.database, r.schema, r.identifier, r.name, r.table, r.type, r['schema'], r.path.identifier]",
                r#"['db', 'main', 'or"ders', 'or"ders', 'or"ders', 'table', 'main', 'or"ders']"#,
            ),
            (
                "[r.is_table, r.is_view, r.is_cte, r.can_be_renamed, r.can_be_replaced, r.relation_max_name_length()]",
                "[True, False, False, True, True, 63]",
            ),
            (
                "[r is mapping, r is string, r.get('metadata').type.endswith('Relation'), r.get('nope', 1),
                r.nope is defined]",
                "[True, False, True, 1, False]",
            ),
            ("r.include(database=false).quote(schema=false)", r#"main."or""ders""#),
            ("r.include(false, false)", r#""or""ders""#),
            ("r.without_identifier() ~ ' ' ~ r.without_identifier().identifier", r#""db"."main" None"#),
            (
                "r.incorporate(path={'identifier': 'x'}, type='view') ~ ' ' ~ r.incorporate(type='view').is_view",
                r#""db"."main"."x" True"#,
            ),
            ("r.incorporate(schema='ignored')", r#""db"."main"."or""ders""#),
            ("r.replace_path(schema=none)", r#""db"."or""ders""#),
            (
                "r.information_schema() ~ ' ' ~ r.information_schema('tables')",
                r#""db".INFORMATION_SCHEMA "db".INFORMATION_SCHEMA.tables"#,
            ),
            (
                "[r == r.incorporate(), r == r.incorporate(type='view'), r == r | string, r in [r.include()]]",
                "[True, False, False, True]",
            ),
            ("[r.matches(schema='main'), r.matches(schema='other'), r.quoted('a b')]", r#"[True, False, '"a b"']"#),
            (
                "r.incorporate(limit=0).render() ~ ' ' ~ r.replace_path(identifier='t').incorporate(limit=0)",
                r#""db"."main"."or""ders" (select * from "db"."main"."t" where false limit 0) _dbt_limit_subq_t"#,
            ),
            (
                "r.replace_path(identifier='t').incorporate(limit=3)",
                r#"(select * from "db"."main"."t" limit 3) _dbt_limit_subq_t"#,
            ),
            ("api.Relation.create(schema='s', identifier='t', quote_policy={'identifier': false})", r#""s".t"#),
            (
                "[api.Relation.Table, api.Relation.CTE, api.Relation.add_ephemeral_prefix('x'),
                api.Relation.scd_args(['a', 'b'], 'c')]",
                "['table', 'cte', '__dbt__cte__x', ['a', 'b', 'c']]",
            ),
            (
                "[api.Relation.create(identifier='t').type, r.quote_policy.schema, r.include_policy['database']]",
                "[None, True, True]",
            ),
            ("[r]", r#"[<PostgresRelation "db"."main"."or""ders">]"#),
        ],
    );
}

#[test]
fn a_column_behaves_as_dbts() {
    let context = Project::new().run().no_node();
    render(&context, "{% do context.update(C=api.Column) %}");
    assert_prints(
        &context,
        &[
            (
                "[C.translate_type('string'), C.translate_type('int'), C.string_type(3), C.numeric_type('numeric',
                9, 2), C.numeric_type('numeric', 9, none)]",
                "['TEXT', 'int', 'character varying(3)', 'numeric(9,2)', 'numeric']",
            ),
            (
                r#"[C.create('a', 'string').dtype, C.create('a', 'string').data_type, C.create('a"b', 'int').quoted]"#,
                r#"['TEXT', 'TEXT', '"a""b"']"#,
            ),
            (
                "[C('a', 'varchar').data_type, C('a', 'character varying').data_type, C('a', 'character varying',
                7).data_type]",
                "['character varying(256)', 'character varying', 'character varying(7)']",
            ),
            (
                "[C('a', 'numeric', none, 9, 2).data_type, C('a', 'numeric').data_type, C('a', 'numeric',
                numeric_precision=4, numeric_scale=0).literal(1)]",
                "['numeric(9,2)', 'numeric', '1::numeric(4,0)']",
            ),
            (
                "[C('a', 'BIGINT').is_integer(), C('a', 'real').is_number(), C('a', 'real').is_numeric(), C('a',
                'text').string_size()]",
                "[True, True, False, 256]",
            ),
            (
                "[C('a', 'varchar', 3).can_expand_to(C('a', 'varchar', 4)), C('a', 'varchar',
                300).can_expand_to(C('a', 'text'))]",
                "[True, False]",
            ),
            (
                "C.from_description('a', 'numeric(10, 2)')",
                "PostgresColumn(column='a', dtype='numeric', char_size=None, numeric_precision=10, numeric_scale=2)",
            ),
            ("C.from_description('a', 'varchar(5)').char_size", "5"),
            (
                "[C('a', 'int') == C('a', 'int'), C('a', 'int') in [C('b', 'int')], C('a', 'int')['name'], C('a',
                'int') is mapping]",
                "[True, False, 'a', False]",
            ),
        ],
    );
}

#[test]
fn the_base_functions_behave_as_dbts() {
    assert_prints(
        &Project::new().run().no_node(),
        &[
            (
                "tojson({'b': [1, none], 'a': 'é'}) ~ tojson({'b': 1, 'a': 2}, sort_keys=true)",
                r#"{"b": [1, null], "a": "\u00e9"}{"a": 2, "b": 1}"#,
            ),
            (
                r#"[fromjson('{"a": [1.0, null]}'), fromjson('{', 'bad'), fromjson('{')]"#,
                "[{'a': [1.0, None]}, 'bad', None]",
            ),
            (
                r#"fromjson(' {"id": 123456789012345678901234567890, "x": [0.9999999999999999, -0, 1e400, "1"]} ')"#,
                "{'id': 123456789012345678901234567890, 'x': [0.9999999999999999, 0, inf, '1']}",
            ),
            (
                r"[fromyaml('a: yes\n1: 2024-02-03'), fromyaml('a: [', 'bad'), fromyaml('')]",
                "[{'a': True, 1: datetime.date(2024, 2, 3)}, 'bad', None]",
            ),
            ("toyaml({'b': [1, 'yes'], 'a': {2: none}}) | tojson", r#""b:\n- 1\n- \u0027yes\u0027\na:\n  2: null\n""#),
            ("[toyaml({'b': 1, 'a': 2}, sort_keys=true), toyaml(api.Relation, 'bad')]", r"['a: 2\nb: 1\n', 'bad']"),
            ("[set([1, 1]), set(1), set(1, 'bad'), set([[1]]), set_strict('aa')]", "[{1}, None, 'bad', None, {'a'}]"),
            (
                "[zip([1, 2, 3], 'ab') | list, zip(1, default='bad'), zip_strict([1], [2]) | list, zip() | list]",
                "[[(1, 'a'), (2, 'b')], 'bad', [(1, 2)], []]",
            ),
            (
                "diff_of_two_dicts({'Select': ['A', 'b'], 'insert': ['c'], 'delete': ['d']}, {'select': ['a'],
                'DELETE': ['D']})",
                "{'Select': ['b'], 'insert': ['c']}",
            ),
            ("local_md5('héllo')", "be50e8478cf24ff3595bc7307fb91b50"),
            (
                "[log('quiet'), flags.QUIET is defined, flags.NOPE is defined, dbt_version.split('.')[:2]]",
                "['', True, False, ['1', '12']]",
            ),
            (
                "[env_var('SURELY_NOT_SET', 3), var('absent', none), var.has_var('absent'), project_name]",
                "[3, None, False, 'shop']",
            ),
            ("[validation.any[basestring] is defined, validation.any('a', 'b')('a')]", "[False, None]"),
            (
                "[adapter.quote('a b'), adapter.quote_as_configured('a', 'schema'), adapter.quote_as_configured('a',
                'other'), adapter.type()]",
                r#"['"a b"', '"a"', 'a', 'postgres']"#,
            ),
            (
                "[adapter.behavior.enable_truthy_nulls_equals_macro.no_warn, adapter.config.project_name,
                adapter.nope is defined]",
                "[False, 'shop', False]",
            ),
            (
                "[try_or_compiler_error('no', local_md5, 'a')[:4], render('{{ 1 + 1 }}'), this is defined, sql,
                load_result('x')]",
                "['0cc1', '2', False, None, None]",
            ),
        ],
    );
}

fn sales() -> Table {
    let price = |text| Value::from(Decimal::parse(text).unwrap());
    let sold = Value::from(Date(jiff::civil::date(2024, 2, 28)));
    Table::new(
        ["id", "item", "price", "hot", "sold", "id"].map(String::from).into(),
        vec![
            vec![1.into(), "tea".into(), price("1234.50"), true.into(), sold, 1.into()],
            vec![2.into(), Value::none(), 4.12345.into(), false.into(), Value::none(), 2.into()],
            vec![3.into(), "tea".into(), Value::none(), true.into(), Value::none(), 3.into()],
        ],
    )
}

#[test]
fn a_table_behaves_as_agates() {
    let context = Project::new().run().no_node();
    context.set("t", sales().into());
    assert_prints(
        &context,
        &[
            (
                "[t.column_names, t | length, t.rows | length, t.columns | length]",
                "[('id', 'item', 'price', 'hot', 'sold', 'id_2'), 3, 3, 6]",
            ),
            (
                "[t[0], t.rows[-1].values(), t.rows[0][1:3]]",
                "[<agate.Row: (1, 'tea', Decimal('1234.50'), True, datetime.date(2024, 2, 28), ...)>, (3, 'tea', None, True, None, 3), ('tea', Decimal('1234.50'))]",
            ),
            (
                "[t[0].item, t[0]['hot'], t[0][0], t[0].get('nope', 5), t[0].get(0), t[0].nope is defined,
                t[0] is mapping, 'tea' in t[0]]",
                "['tea', True, 1, 5, None, False, False, True]",
            ),
            (
                "[t[0].keys(), t[1].items()[:2], t[1].dict()['id_2'], t[0][:2] == (1, 'tea'), t.select('id')[0] == [1]]",
                "[('id', 'item', 'price', 'hot', 'sold', 'id_2'), (('id', 2), ('item', None)), 2, True, True]",
            ),
            (
                "[t.columns[1].name, t.columns['item'].values(), t.columns.item.values_without_nulls(),
                t.columns[0] | list, t.columns.keys()]",
                "['item', ('tea', None, 'tea'), ('tea', 'tea'), [1, 2, 3], ('id', 'item', 'price', 'hot', 'sold', 'id_2')]",
            ),
            (
                "[t.columns.price.values_sorted(), t.columns.hot.values_distinct() | sort, t.columns[0]]",
                "[[Decimal('4.12345'), Decimal('1234.50'), None], [False, True], <agate.Column: (1, 2, 3)>]",
            ),
            (
                "t.select(['item', 'id']).rename({'id': 'n'}).column_names ~ t.exclude(['id', 'nope',
                'sold']).column_names",
                "('item', 'n')('item', 'price', 'hot', 'id_2')",
            ),
            (
                "t.order_by('price') | map(attribute='id') | list ~ t.order_by(['hot', 'id'],
                reverse=true) | map(attribute='id') | list",
                "[2, 1, 3][3, 1, 2]",
            ),
            (
                "[t.limit(2) | length, t.limit(1, 3)[0].id, t.distinct('item') | length, t.distinct() | length]",
                "[2, 2, 2, 3]",
            ),
            ("[dict(t.select('id')[0]), '{item}'.format(**t[0])]", "[{'id': 1}, 'tea']"),
            ("[t.group_by('hot').keys(), t.group_by('item')['tea'] | length]", "[(True, False), 2]"),
            (
                "t | string | tojson",
                r#""| column | data_type |\n| ------ | --------- |\n| id     | Integer   |\n| item   | Text      |\n| price  | Number    |\n| hot    | Boolean   |\n| sold   | Date      |\n| id_2   | Integer   |\n""#,
            ),
        ],
    );
}

#[test]
fn tables_are_grouped_joined_and_merged_as_agates() {
    let context = Project::new().run().no_node();
    context.set("t", sales().into());
    let labels = vec![vec!["tea".into(), 7.into()], vec!["ale".into(), 8.into()]];
    context.set("u", Table::new(vec!["item".into(), "id".into()], labels).into());
    assert_prints(
        &context,
        &[
            (
                "[t.group_by('item').key_name, t.group_by('item').get('ale'), t.group_by('hot').get(true) | length]",
                "['item', None, 2]",
            ),
            ("t.group_by('hot').select('id').limit(1).merge() | map('list') | list", "[[True, 1], [False, 2]]"),
            ("t.select(['id', 'item']).join(u, 'item').column_names", "('id', 'item', 'id2')"),
            ("t.join(u, 'item').columns['id2'].values()", "(7, None, 7)"),
            ("t.join(u, 'item', inner=true).columns['id'].values()", "(1, 3)"),
            ("t.join(u, 'item', full_outer=true).columns['item2'].values()", "('tea', None, 'tea', 'ale')"),
            ("t.merge([t.select('id'), u]).columns['item'].values()", "(None, None, None, 'tea', 'ale')"),
            ("t.rename(row_names=['a', 'b', 'c']).order_by('id', reverse=true).limit(-1).row_names", "('c', 'b')"),
            ("u.rename(row_names='item').rows['ale']['id']", "8"),
        ],
    );
}

#[test]
fn a_table_is_drawn_as_agate_draws_it() {
    assert_eq!(
        sales().to_text(TableLayout::default()),
        "| id | item |      price |   hot |       sold | id_2 |\n\
         | -- | ---- | ---------- | ----- | ---------- | ---- |\n\
         |  1 | tea  | 1,234.500… |  True | 2024-02-28 |    1 |\n\
         |  2 |      |     4.123… | False |            |    2 |\n\
         |  3 | tea  |            |  True |            |    3 |\n"
    );
    assert_eq!(
        sales().to_text(TableLayout { max_rows: Some(1), max_columns: Some(2), max_column_width: Some(4) }),
        "| id | item | ... |\n| -- | ---- | --- |\n|  1 | tea  | ... |\n| ... | ...  | ... |\n"
    );
}

#[test]
fn a_table_is_saved_as_csv_and_json() {
    let folder = tempfile::tempdir().unwrap();
    let context = Project::new().run().no_node();
    context.set("t", sales().into());
    context.set("folder", folder.path().to_str().into());
    render(&context, "{% do t.to_csv(folder ~ '/a.csv') %}{% do t.limit(1).to_json(folder ~ '/a.json') %}");
    let saved = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(
        saved("a.csv"),
        "id,item,price,hot,sold,id_2\n1,tea,1234.50,True,2024-02-28,1\n2,,4.12345,False,,2\n3,tea,,True,,3\n"
    );
    assert_eq!(
        saved("a.json"),
        r#"[{"id": 1, "item": "tea", "price": 1234.5, "hot": true, "sold": "2024-02-28", "id_2": 1}]"#
    );
    assert!(failure(&context, "{{ t.bins('id') }}").contains("`Table.bins` is not supported"));
}

#[test]
fn a_lazy_table_is_stored_and_measured_without_making_its_rows() {
    let made = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
    let witness = made.clone();
    let table = Table::lazy(vec!["id".into()], vec![CellType::Integer], 1, std::sync::Arc::new(7_u8), move || {
        witness.store(true, std::sync::atomic::Ordering::Relaxed);
        vec![vec![5.into()]]
    });
    let context = Project::new().run().no_node();
    context.set("t", table.into());
    let stored = "{{ store_raw_result('main', 'INSERT 1', rows_affected=t.rows | length, agate_table=t) }}";
    assert_eq!(render(&context, &format!("{stored}{{{{ load_result('main').table.column_names }}}}")), "('id',)");
    assert_eq!(context.result("main").unwrap().table.payload::<u8>().as_deref(), Some(&7));
    assert!(!made.load(std::sync::atomic::Ordering::Relaxed));
    assert_eq!(render(&context, "{{ load_result('main').data }}"), "[(5,)]");
}

#[test]
fn a_name_that_the_warehouse_would_cut_is_refused() {
    let context = Project::new().run().no_node();
    assert_eq!(render(&context, "{{ api.Relation.create(identifier='é' * 32).name | length }}"), "32");
    let error = failure(&context, "{{ api.Relation.create(identifier='é' * 32, type='table') }}");
    assert!(error.contains("longer than 63"), "{error}");
}

#[test]
fn a_struct_column_flattens_to_its_leaves() {
    let mut descriptor = descriptor();
    descriptor.columns.structs = true;
    let column = Column::new(&descriptor.into(), "s", r#"STRUCT(a DECIMAL(5,2), "b, c" STRUCT(d INTEGER))"#);
    let context = Project::new().run().no_node();
    context.set("c", column.into());
    let leaves = "{% for leaf in c.flatten() %}{{ leaf.name }}: {{ leaf.dtype }}; {% endfor %}";
    assert_eq!(render(&context, leaves), "s.a: DECIMAL(5,2); s.b, c.d: INTEGER; ");
}
