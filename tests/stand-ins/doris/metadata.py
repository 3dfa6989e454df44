"""What Doris says of its tables."""

import re

from rules import NAME, TABLE, TEXT, literal, need, rule, run_aside
from tables import Table, named, tables

DORIS_TYPE = r"regexp_replace(replace(column_type, 'tinyint(1)', 'boolean'), '^(medium|long)|(?<=int)\\(.*', '')"


@rule(r"select 'table_key'.*table_schema = '(.*)' and table_name = '(.*)' and column_key.*")
def key_columns(found: re.Match[str]) -> str:
    rows = [f"select 'table_key', 1, 'UNI', '{column[1:-1]}', 1" for column in named(found[1], found[2]).key]
    return " union all ".join(rows) or "select 1 limit 0"


@rule(r"select column_name from .* table_schema = '(.*)' and table_name = '(.*)' and column_key = 'UNI'.*")
def key_names(found: re.Match[str]) -> str:
    return " union all ".join(f"select '{it[1:-1]}'" for it in named(found[1], found[2]).key) or "select 1 limit 0"


@rule(rf"describe ({NAME})\.({NAME})")
def describe(found: re.Match[str]) -> str:
    schema, name = (literal(part[1:-1]) for part in found.groups())
    return (
        f"select column_name, {DORIS_TYPE} from information_schema.columns "
        f"where table_schema = {schema} and table_name = {name} order by ordinal_position"
    )


@rule(r"(select .*)\bcolumn_type( as .dtype.*information_schema.columns .*)")
def columns(found: re.Match[str]) -> str:
    return in_own_catalog(found[1] + DORIS_TYPE + found[2])


@rule(rf"(select .*)mv_infos\( ?.database. = ({TEXT}) ?\)(.*)")
def materialized_views(found: re.Match[str]) -> str:
    need(run_aside(f"select 1 from information_schema.schemata where schema_name = {found[2]}"), "Unknown database")
    names = (re.findall(NAME, name) for name, table in tables.items() if table.definition)
    own = (f" union all select {literal(name[1:-1])}" for schema, name in names if schema[1:-1] == found[2][1:-1])
    alias = "" if found[3].startswith(" as ") else " as views"
    return in_own_catalog(f"{found[1]}(select '' as Name{''.join(own)}){alias}{found[3]}")


def in_own_catalog(sql: str) -> str:
    return re.sub(r"\b(\w+\.)?(table_catalog|catalog_name)\b", "'internal'", sql).replace("`internal`.", "")


@rule(r"select .*(`internal`\.information_schema|table_catalog).*")
def other_listing(found: re.Match[str]) -> str:
    return in_own_catalog(found[0])


@rule(r"select PartitionId.*'database' = '(.*)', 'table' = '(.*)'\).*")
def versions(found: re.Match[str]) -> str:
    return f"select 1, {named(found[1], found[2]).version}"


@rule(rf"show create table ({TABLE})")
def definition(found: re.Match[str]) -> str:
    schema, name = (literal(part[1:-1]) for part in re.findall(NAME, found[1]))
    query = f"select view_definition from information_schema.views where table_schema = {schema} and table_name = {name}"
    text = f"concat('CREATE VIEW v AS ', ({query}))"
    if table := tables.get(found[1]):
        key = f"UNIQUE KEY({', '.join(table.key)})" if table.key else "DUPLICATE KEY()"
        text = literal(f"CREATE TABLE t (\n) ENGINE=OLAP\n{key}")
    return f"select 't' as `Table`, {text} as `Create Table` from (select count(*) from {found[1]}) as present"


@rule(rf"create row policy \w+ on ({TABLE}) .* using \((.*)\)")
def add_policy(found: re.Match[str]) -> str:
    """It is only recorded, and hides no row."""
    tables[found[1]].policy = found[2]
    return "do 0"


@rule(rf"explain select \* from ({TABLE})")
def plan(found: re.Match[str]) -> str:
    table = tables.get(found[1], Table())
    conditions = filter(None, ["(__DORIS_DELETE_SIGN__[#1] = 0)" if table.key else "", table.policy])
    return f"select {literal(f'PREDICATES: {it}' if (it := ' AND '.join(conditions)) else '0:VOlapScanNode')}"


@rule("show frontends")
def frontends(_: re.Match[str]) -> str:
    return "select 'doris-4.0.0' as Version, 'true' as IsMaster, 'Yes' as CurrentConnected"
