sources: [{name: raw, database: system, tables: [{name: one}]}]
