# dbt-doris leaves out each column that a model's `columns` lack, so the tests stand on the model.
models:
  - name: keyed
    data_tests: [{unique: {arguments: {column_name: id}}}, {not_null: {arguments: {column_name: id}}}]
