"""Acts out a Unique Key table's upsert, the replacement of a table, and the overwriting of a table or a named range."""

import re
import sys
from dataclasses import dataclass, field, replace

from rules import NAME, TABLE, TEXT, need, rule, together

RANGE = re.compile(rf"({NAME}) values \[\(('[^']*')\), \(('[^']*')\)\)")
# What may stand between a table's name and its query.
CLAUSES = rf"(?:{TEXT}|{NAME}|(?! as ).)*+"
FIRST_CLAUSE = r"(?= (?:engine|unique key|duplicate key|comment|(?:auto )?partition by|distributed by|properties)\b|$)"


@dataclass
class Definition:
    query: str
    comment: str


@dataclass
class Table:
    key: list[str] = field(default_factory=list)
    range_column: str = ""
    ranges: dict[str, tuple[str, str]] = field(default_factory=dict)
    version: int = 0
    last_job: int = 0
    has_boolean: bool = False
    policy: str = ""
    # Of a materialized view.
    definition: Definition | None = None


tables: dict[str, Table] = {}
writes = iter(range(1, sys.maxsize))


def beside(table: str, name: str) -> str:
    return f"{re.findall(NAME, table)[0]}.`{name.strip('`')}`"


def named(schema: str, name: str) -> Table:
    return tables.get(f"`{schema}`.`{name}`".replace("\\'", "'"), Table())


def of_kind(kind: str, name: str) -> Table:
    table = tables.setdefault(name, Table())
    need((kind.lower() == "table") == (table.definition is None), f"{name} is not a {kind}")
    return table


def written(name: str) -> Table:
    table = of_kind("table", name)
    table.version = next(writes)
    return table


@rule(rf"create table (if not exists )?({TABLE}) like ({TABLE})")
def create_like(found: re.Match[str]) -> str:
    tables[found[2]] = replace(tables.get(found[3], Table()), version=next(writes))
    return found[0]


@rule(rf"create table ({TABLE})( \(.*?\){FIRST_CLAUSE})?({CLAUSES})( as .*)?")
def create(found: re.Match[str]) -> str:
    name, columns, storage, query = found.groups("")
    table = tables[name] = Table(version=next(writes), has_boolean=" boolean" in columns)
    key = "".join(re.findall(rf"(?i)unique key \(((?:{NAME}|[^)])*)\)", storage))
    table.key = [f"`{part.strip('`')}`" for part in re.findall(rf"{NAME}|\w+", key)]
    table.range_column = "".join(re.findall(rf"partition by range \(({NAME})\)", storage))
    table.ranges = {name: (start, end) for name, start, end in RANGE.findall(storage)}
    return f"create table {name}{columns}{query}"


@rule(rf"insert into ({TABLE}) (\((?:{NAME}|[^)])*\)) ?((?:\( )?(?:select|with) .*|values.*)")
def insert(found: re.Match[str]) -> str:
    name, _, rows = found.groups()
    table = written(name)
    if not table.key:
        return re.sub("'(true|false)'", r"\1", found[0]) if table.has_boolean else found[0]
    same = " and ".join(f"{name}.{column} <=> incoming.{column}" for column in table.key)
    return together(f"delete from {name} where exists (select 1 from ({rows}) as incoming where {same})", found[0])


@rule(rf"(?:delete from|truncate table) ({TABLE}).*")
def delete(found: re.Match[str]) -> str:
    written(found[1])
    return found[0]


@rule(rf"insert overwrite table ({TABLE})(?: partition \(({NAME})\))? (.*)")
def overwrite(found: re.Match[str]) -> str:
    name, partition, rest = found.groups()
    table = written(name)
    within = "{0} >= {1} and {0} < {2}".format(table.range_column, *table.ranges[partition]) if partition else "true"
    return together(f"delete from {name} where {within}", f"insert into {name} {rest}")


@rule(rf"alter table ({TABLE}) add partition if not exists (.*)")
def add_partition(found: re.Match[str]) -> str:
    tables[found[1]].ranges.update({name: (start, end) for name, start, end in RANGE.findall(found[2])})
    return "do 0"


@rule(rf"alter (table|materialized view) ({TABLE}) replace with \1 ({NAME}) properties ?\(.swap. = .(\w+).\)")
def replace_table(found: re.Match[str]) -> str:
    kind, name, fresh = found[1], found[2], beside(found[2], found[3])
    tables[name], tables[fresh] = of_kind(kind, fresh), of_kind(kind, name)
    if found[4].lower() == "true":
        spare = beside(name, "swapping")
        return f"rename table {name} to {spare}, {fresh} to {name}, {spare} to {fresh}"
    del tables[fresh]
    return together(f"drop table {name}", f"rename table {fresh} to {name}")


@rule(rf"alter (table|materialized view) ({TABLE}) rename ({NAME}|\w+)")
def rename(found: re.Match[str]) -> str:
    name = beside(found[2], found[3])
    tables[name] = of_kind(found[1], found[2])
    del tables[found[2]]
    return f"rename table {found[2]} to {name}"


@rule(rf"drop (table|materialized view) if exists ({TABLE})")
def drop(found: re.Match[str]) -> str:
    if found[2] in tables:
        of_kind(found[1], found[2])
        del tables[found[2]]
    return f"drop table if exists {found[2]}"


@rule(rf"alter table ({TABLE}) modify comment ({TEXT})")
def comment(found: re.Match[str]) -> str:
    if definition := tables.get(found[1], Table()).definition:
        definition.comment = found[2]
    return "do 0"


@rule(rf"alter table {TABLE} modify column {NAME} comment .*|(grant|revoke) .*")
def nothing(_: re.Match[str]) -> str:
    return "select 1 limit 0"


@rule(rf"(alter table ({TABLE}) (?:add|drop|modify) column .*?)( key)?")
def change_columns(found: re.Match[str]) -> str:
    written(found[2]).last_job = next(writes)
    return found[1]


@rule(rf"show alter table column from ({NAME}) where TableName = ({TEXT}) .*")
def last_job(found: re.Match[str]) -> str:
    job = named(found[1][1:-1], found[2][1:-1]).last_job
    return f"select {job} as JobId, 1, 2, 3, 4, 5, 6, 7, 8, 'FINISHED' as State, '' as Msg limit {min(job, 1)}"


@rule("set @@session.autocommit = off")
def autocommit(_: re.Match[str]) -> str:
    """Outside `begin`, Doris commits each statement whatever this says."""
    return "do 0"
