models:
  - name: nested
    columns:
      - {name: id, data_type: int64}
      - {name: sale.shop, data_type: string}
      - {name: sale.amount, data_type: int64}
      - {name: numbers, data_type: array<int64>}
