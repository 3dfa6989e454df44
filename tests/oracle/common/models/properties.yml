models:
  - name: keyed
    columns:
      - {name: id, data_tests: [unique, not_null]}
      - name: shop
        data_tests: [{accepted_values: {arguments: {values: [north, south]}, config: {severity: warn}}}]
