about: A later load holds the file's values, whatever columns and types the table had.
files:
  seeds/pairs.csv: |
    low,high
    1,9
steps:
  - run: seed
  - write: {seeds/pairs.csv: "high,low\n8,2\n7,3\n"}
  - run: seed
  - {table: pairs, columns: "low, high", rows: [[2, 8], [3, 7]]}
  - write: {seeds/pairs.csv: "low,high\n1.625,007\n"}
  - run: seed
  - {table: pairs, columns: "low, high", rows: [[1.625, "007"]]}
  - write: {seeds/pairs.csv: "low,seen\n5,2024-01-02\n"}
  - run: seed
  - write: {seeds/pairs.csv: "low,seen\n5,2024-01-02 03:04:05\n"}
  - run: seed
  - {table: pairs, columns: "*", rows: [[5, "2024-01-02 03:04:05"]]}
  - write: {seeds/pairs.csv: "low,note\n4,four\n"}
  - run: seed --full-refresh
  - {table: pairs, columns: "*", rows: [[4, four]]}
