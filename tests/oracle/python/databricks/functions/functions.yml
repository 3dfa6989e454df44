functions:
  - name: doubled
    arguments: [{name: amount, data_type: int}]
    returns: {data_type: int}
