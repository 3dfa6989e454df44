functions:
  - name: doubled
    config: {runtime_version: "3.11", entry_point: main, packages: [numpy]}
    arguments: [{name: amount, data_type: int}]
    returns: {data_type: int}
  - name: total
    config: {type: aggregate, runtime_version: "3.11", entry_point: Total, volatility: deterministic}
    arguments: [{name: amount, data_type: int}]
    returns: {data_type: int}
