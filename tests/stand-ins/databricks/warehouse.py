"""Runs Databricks SQL. Spark's parser checks each statement, and Sail runs it or its nearest equivalent."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from catalog import Column, Name, Row, information
from definitions import DEFINITIONS, name_of, need
from pipelines import PIPELINES
from storage import Result, Storage, printed
from syntax import HISTORY, LIST, NAME, WORD, Grammar, find, match, names, replace, without_comments

# By name, the SQL of a session's temporary views.
Views = dict[str, str]


@dataclass
class Session:
    schema: Name
    # A cluster's version. A SQL warehouse has none.
    runtime: str | None = None
    views: Views = field(default_factory=dict)
    overwrites_dynamically: bool = False


def texts(heading: str, rows: Iterable[Row]) -> Result:
    return Result([Column(name, "string") for name in heading.split()], list(rows))


class Warehouse:
    def __init__(self, folder: Path, jars: Path) -> None:
        self.folder, self.grammar, self.storage = folder, Grammar(jars), Storage(folder)

    def run(self, sql: str, session: Session) -> Result:
        sql, views = without_comments(sql), session.views
        self.grammar.check(sql)
        if session.runtime and float(session.runtime) < 17.1:
            need(not find("(replace on )", sql), "[PARSE_SYNTAX_ERROR] Syntax error at or near 'ON'")
        if parts := match(r"set (spark[\w.]+)(?: = (\w+))?", sql):
            need(session.runtime, f"[CONFIG_NOT_AVAILABLE] Configuration {parts[0]} is not available.")
            if parts[0].endswith("partitionOverwriteMode"):
                session.overwrites_dynamically = parts[1].upper() == "DYNAMIC"
            return texts("key value", [(parts[0], parts[1] or f"{session.runtime}.x-scala2.12")])
        for pattern, define in PIPELINES.items():
            if parts := match(pattern, sql):
                define(self.storage, *parts)
                return texts("", [])
        if answer := self.about_session(sql):
            return answer
        sql = self.for_sail(sql, views)
        if parts := match(f"create or replace temporary view ({WORD}) as (.*)", sql):
            self.storage.columns(parts[1])
            views[parts[0]] = parts[1]
            return texts("", [])
        for pattern, define in DEFINITIONS.items():
            if parts := match(pattern, sql):
                define(self.storage, *parts)
                return texts("", [])
        if parts := match(f"(?:insert|merge|update|delete)[a-z ]* ({NAME}).*", sql):
            counts = self.write(sql, parts[0], session)
            return Result([Column("num_affected_rows", "bigint")], [(row[0],) for row in counts])
        return self.show(sql, views) or self.storage.query(sql)

    def about_session(self, sql: str) -> Result | None:
        if match("set -v", sql) is not None:
            return texts("key value meaning", [("ansi_mode", "true", ""), ("use_cached_result", "true", "")])
        if match(r"select current_version\(\)\.dbsql_version, .*", sql) is not None:
            return texts("dbsql_version dbr_version zone", [("2026.40", None, "UTC")])
        return None

    def for_sail(self, sql: str, views: Views) -> str:
        """Sail minds the case of names, and fixes a view's rows when it is made, where Spark reads them at each use."""
        for (read,) in find(f"(?:from|join) ({NAME})", " ".join([sql, *views.values()])):
            self.storage.follow_tables(name_of(read))
        for name in views.keys() & {word for (word,) in find(f"({WORD})", sql)}:
            self.storage.run(f"create or replace temporary view {name} as {views[name]}")
        relations = self.storage.relations
        sql = replace(rf"({NAME})", sql, lambda name: name.lower() if name.startswith("`") else name)
        sql = replace(
            rf"({NAME})",
            sql,
            lambda it: information(name_of(it)[2], relations, sql) if name_of(it)[1] == "information_schema" else it,
        )
        return (
            replace(HISTORY, sql, self.history)
            .replace("= current_user()", "= 'owner'")
            .replace("parquet.`/Volumes/", f"parquet.`{self.folder}/Volumes/")
        )

    def history(self, target: str, most: str) -> str:
        table = self.storage.held(name_of(target))
        need(not table.definition, f"[EXPECT_TABLE_NOT_VIEW] {target}")
        commits = list(enumerate(table.history))[-int(most) :]
        rows = ", ".join(f"({version}, {int(at * 1000)}, '{operation}')" for version, (at, operation) in commits)
        cells = "version, timestamp_millis(at) as timestamp, operation, 'owner' as userName"
        return f"(select {cells} from values {rows} as commits (version, at, operation))"

    def write(self, sql: str, target: str, session: Session) -> list[Any]:
        storage, name = self.storage, name_of(target)
        table = storage.held(name)
        need(not table.pipeline, f"[EXPECT_TABLE_NOT_VIEW] {target} is a {table.type}")
        overwriting = match(f"insert overwrite table {NAME} by name (.*)", sql)
        if overwriting and session.overwrites_dynamically and table.partitions:
            same = " and ".join(f"held.{it} <=> fresh.{it}" for it in table.partitions)
            rows = f"select {', '.join(it.name for it in table.columns)} from ({overwriting[0]})"
            sql = f"insert into table {target} as held replace on ({same}) ({rows}) as fresh"
        if parts := match(f"insert into {NAME} by name replace where (.*) table ({WORD})", sql):
            in_order = ", ".join(it.name for it in table.columns)
            sql = f"insert into {target} replace where ({parts[0]}) select {in_order} from {parts[1]}"
        if parts := match(rf"insert into table {NAME} as (\w+) replace on \((.*?)\) (\(.*\)) as (\w+)", sql):
            held, condition, rows, fresh = parts
            kept = f"select {held}.* from {target} as {held} left anti join {rows} as {fresh} on {condition}"
            storage.write(name, storage.draft(name), f"select * from ({kept} union all select * from {rows})")
            return []
        if parts := match(rf"insert into {NAME} replace where (.*?\)) (select .*)", sql):
            outside = f"select 1 from ({parts[1]}) where not coalesce({parts[0]}, false)"
            need(not storage.query(outside).rows, "[DELTA_REPLACE_WHERE_MISMATCH]")
        elif parts := match(rf"merge into {NAME} as \w+ using ({NAME}|{WORD}) .*(?:set|insert) \*.*", sql):
            offered = {column.name.lower() for column in storage.columns(f"select * from {parts[0]}")}
            need(all(it.name.lower() in offered for it in table.columns), "[DELTA_MERGE_UNRESOLVED_EXPRESSION]")
        elif parts := match(rf"insert into {NAME} (?:by name|({LIST})) (.*)", sql):
            # Sail wants every column, and folds the case of those that are listed.
            listed = names(parts[0]) or [column.name for column in storage.columns(parts[1])]
            given = {it.lower(): f"c{place}" for place, it in enumerate(listed)}
            need(all(map(table.column, listed)), f"[UNRESOLVED_COLUMN] one of {listed}")
            cells = (given.get(it.name.lower(), f"null as n{place}") for place, it in enumerate(table.columns))
            rows = f"({parts[1]}) as given ({', '.join(given.values())})"
            sql = f"insert into {target} select {', '.join(cells)} from {rows}"
        counts = storage.change(name, sql)
        if match("merge with schema evolution .*", sql) is not None:
            table = storage.held(name)
            storage.register(name, table)
            table.columns += storage.columns(f"select * from {target}")[len(table.columns) :]
        return counts

    def show(self, sql: str, views: Views) -> Result | None:
        held = self.storage.held
        if parts := match(f"describe table extended ({NAME}|{WORD}) as json", sql):
            name = name_of(parts[0])
            columns = held(name).columns if len(name) > 1 else self.storage.columns(f"select * from {parts[0]}")
            listed = [{"name": it.name, "type": {"name": it.type}, "comment": it.comment} for it in columns]
            return texts("json_metadata", [[json.dumps({"columns": listed})]])
        if parts := match("describe query (.*)", sql):
            return texts(
                "col_name data_type comment", [(it.name, it.type, None) for it in self.storage.columns(parts[0])]
            )
        if parts := match(f"describe detail ({NAME})", sql):
            files = Path(held(name_of(parts[0])).location).rglob("*.parquet")
            return texts("format sizeInBytes", [("delta", str(sum(file.stat().st_size for file in files)))])
        if parts := match(f"describe (?:table )?(extended )?({NAME})", sql):
            return texts("col_name data_type comment", held(name_of(parts[1])).described(extended=bool(parts[0])))
        if parts := match(f"describe table ({WORD})", sql):
            need(parts[0] in views, f"[TABLE_OR_VIEW_NOT_FOUND] {parts[0]}")
        elif parts := match(f"show tblproperties ({NAME})", sql):
            return texts("key value", held(name_of(parts[0])).properties.items())
        elif parts := match(f"show grants on ({NAME})", sql):
            own = [(*grant, "TABLE", printed(name_of(parts[0]))) for grant in held(name_of(parts[0])).grants]
            return texts("Principal ActionType ObjectType ObjectKey", [("admins", "SELECT", "CATALOG", "main"), *own])
        elif parts := match("show (tables|views) in (.*)", sql):
            within = ((name, it) for name, it in self.storage.relations.items() if name[:2] == name_of(parts[1]))
            rows = [(*name[1:], False) for name, it in within if it.definition or parts[0] == "tables"]
            named = Column("tableName" if parts[0] == "tables" else "viewName", "string")
            return Result([Column("database", "string"), named, Column("isTemporary", "boolean")], rows)
        elif match("set time zone 'xxx'", sql) is not None:
            need("UTC" in sql, "the stand-in keeps UTC")
            return texts("", [])
        return None
