models:
  - name: promised
    description: It's promised
    columns:
      - {name: id, data_type: integer, description: The key, constraints: [{type: not_null}]}
      - {name: shop, data_type: varchar}

unit_tests:
  - name: keeps_rows
    model: plain_table
    given: [{input: ref('sales'), rows: [{batch_no: 1, id: 1, shop: far north}, {batch_no: 2, id: 1, shop: far north}]}]
    expect: {rows: [{id: 1, shop: far north}]}
