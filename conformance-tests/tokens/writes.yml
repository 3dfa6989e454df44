about: A table's change token, if it has one, moves with each insert and delete, also when the number of rows stays.
files:
  seeds/watched.csv: |
    id,head,tail
    1,ab,c
    2,x,yz
steps:
  - run: seed
  - list: >
      unseen_changes(ref('watched'), [
        "insert into %s (id, head, tail) values (3, 'p', 'q')",
        "insert into %s (id, head, tail) values (3, 'p', 'q'), (3, 'p', 'q')",
        "delete from %s where id = 2",
        ["delete from %s where id = 1", "insert into %s (id, head, tail) values (1, 'a', 'bc')"],
      ])
    rows: []
