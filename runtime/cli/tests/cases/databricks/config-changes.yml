about: >
  A later run brings properties, clustering, tags, comments and constraints in line with the config,
  and sends no change when they are in line already.
project: {models: {+persist_docs: {relation: true, columns: true}}}
files:
  seeds/raw.csv: |
    batch_no,id,amount
    1,1,10
    2,2,20
    3,3,-5
  models/orders.sql: |
    {% set later = var('batch', 1) > 1 %}
    {{ config(materialized='incremental', unique_key='id', on_schema_change='fail', contract={'enforced': true},
              tblproperties={'owner.team': "it's new" if later else 'old'}, databricks_tags={'tier': 'gold' if later else 'tin'},
              liquid_clustered_by='amount' if later else 'id', skip_optimize=true) }}
    {{ batch_of(ref('raw'), 'id, amount') }}
  models/frozen.sql: |
    {{ config(materialized='incremental', incremental_apply_config_changes=false, tblproperties={'owner.team': var('batch', 1)}) }}
    {{ batch_of(ref('raw'), 'id') }}
  models/schema.yml: |
    models:
      - name: orders
        columns:
          - {name: id, data_type: bigint, constraints: [{type: not_null}, {type: primary_key, name: by_id}]}
          - {name: amount, data_type: bigint, constraints: [{type: check, name: small, expression: amount < 15}]}
  macros/held.sql: |
    {% macro properties(node, names) %}
      {% do return(run_query('show tblproperties ' ~ ref(node)) | selectattr('key', 'in', names) | map(attribute='value') | list) %}
    {% endmacro %}
    {% macro information(view, columns) %}
      select {{ columns }} from `system`.`information_schema`.`{{ view }}`
      where {{ 'schema_name' if 'tags' in view else 'table_schema' }} = '{{ ref('orders').schema }}' and table_name = 'orders'
    {% endmacro %}
steps:
  - run: build
  - {query: "{{ information('key_column_usage', 'constraint_name, column_name') }}", rows: [[by_id, id]]}
  - write:
      models/schema.yml: |
        models:
          - name: orders
            description: Ann's \ orders
            constraints: [{type: primary_key, name: by_id, columns: [id, amount]}]
            columns:
              - {name: id, data_type: bigint, description: The key, constraints: [{type: not_null}], databricks_tags: {pii: "no"}}
              - name: amount
                data_type: bigint
                constraints: [{type: not_null}, {type: check, name: positive, expression: amount > 0}]
  - {run: run, batch: 9}
  - {run: run, batch: 2}
  - {list: "properties('orders', ['owner.team', 'clusteringColumns'])", rows: [["it's new"], ['[["amount"]]']]}
  - {list: "properties('frozen', ['owner.team'])", rows: [[1]]}
  - {query: "{{ information('table_tags', 'tag_name, tag_value') }}", rows: [[tier, gold]]}
  - {query: "{{ information('column_tags', 'column_name, tag_value') }}", rows: [[id, "no"]]}
  - {query: "{{ information('tables', 'comment') }}", rows: [['Ann''s \ orders']]}
  - {query: "{{ information('columns', 'is_nullable, comment') }}", rows: [["NO", The key], ["NO", null]]}
  - {query: "{{ information('key_column_usage', 'column_name') }}", rows: [[id], [amount]]}
  - {run: run --select orders, batch: 2, statements: {orders: 8}}
  - {run: run --select orders, batch: 3, statuses: {orders: error}}
  - {table: orders, columns: "*", rows: [[1, 10], [2, 20]]}
