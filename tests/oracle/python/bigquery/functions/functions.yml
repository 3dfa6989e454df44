functions:
  - name: doubled
    config: {runtime_version: "3.11", entry_point: main, packages: [numpy]}
    arguments: [{name: amount, data_type: int64}]
    returns: {data_type: int64}
