"""The forms of BigQuery's SQL that bqemulator lacks, each rewritten as one that it has with the same result."""

import re

TABLE = r"(`[^`]*`\.`[^`]*`\.`[^`]*`)"
# Stands for the pseudo column, which the emulator takes for the clock.
INGESTION_TIME = "time_of_ingestion"
NOTHING = "select 1 as done"
REWRITES = {
    r"^(\s*(/\*.*?\*/|--[^\n]*))*\s*": "",
    r"(?<=\n)[ \t]*--[^\n]*": "",
    r"\bOPTIONS\(\s*\)": "",
    r'"""((?:\\.|[^"\n])*)"""': r'"\1"',
    r"'''((?:\\.|[^'\n])*)'''": r"'\1'",
    r"^(alter (table|materialized view) \S+\s+set\b|grant |revoke |call bq\.refresh_materialized_view).*": NOTHING,
    r"^select privilege_type, grantee\s.*OBJECT_PRIVILEGES.*": "select '' as privilege_type, '' as grantee limit 0",
    rf"^create or replace table {TABLE} copy {TABLE}$": r"create or replace table \1 as select * from \2",
    rf"^(create or replace table {TABLE}\s+\(.*?\n\s*\).*?)\sas (\(\n.*)": r"\1;\ninsert into \2 \3",
    rf"^create (?:or replace )?materialized view (?:if not exists )?{TABLE}.*?\bas\s": r"create or replace view \1 as ",
    r"^select @@time_zone": "select 'UTC'",
    rf"create table {TABLE} clone {TABLE}": r"create table \1 as select * from \2",
    r"^drop materialized view": "drop view",
    r"set \((\w+)\) = \(\s*select as struct": r"set \1 = (select",
    r"array_agg\(distinct ([^\n]*) (?i:ignore nulls)\)(\s+from [^\n]*)": r"array_agg(distinct \1)\2 where \1 is not null",
    r"sum\(cast\((farm_fingerprint\(.*?\)\)\)) as numeric\)\)": r"sum(\1)",
    r" NUMERIC\b|(?<= as) numeric(?=\))": " NUMERIC(38, 9)",
    rf"(create or replace table {TABLE}\s*\([^;]*?)\)\s+partition by [^\n]*_PARTITION[^\n]*": rf"\1, {INGESTION_TIME} timestamp)",
    r"\b_PARTITIONTIME\b": INGESTION_TIME,
    r"((?:\w+\.)?)_PARTITIONDATE\b": rf"date(\1{INGESTION_TIME})",
}
READS_ROWS = re.compile(
    r"(?!.*\blimit 0\s*$)(merge|delete|update|(select|with|insert|declare|set|\(|create or replace table).*\bfrom\s+`).*",
    re.DOTALL | re.IGNORECASE,
)


def rewritten(sql: str) -> str:
    for pattern, replacement in REWRITES.items():
        sql = re.sub(pattern, replacement, sql.strip(), flags=re.DOTALL)
    if altered := re.match(rf"alter table {TABLE} ", sql):
        sql = re.sub(r", (?=(add|drop) column )", f"; {altered[0]}", sql)
    return sql


def billed_statements(sql: str) -> list[str]:
    """Those that read a table's rows."""
    statements = (it.strip() for it in re.sub(r"/\*.*?\*/|--[^\n]*", "", sql, flags=re.DOTALL).split(";"))
    return [it for it in statements if READS_ROWS.fullmatch(it)]
