"""Rows, in Delta tables that Sail reads and writes.

Sail can neither rename a table nor change its columns. So a table that changes shape is written anew, and takes the
name afterwards.
"""

import copy
import json
import os
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from catalog import Column, Name, Relation
from pysail.spark import SparkConnectServer  # type: ignore[import-untyped,import-not-found,unused-ignore]
from pyspark.sql import SparkSession  # type: ignore[import-untyped,import-not-found,unused-ignore]
from syntax import NAME, RefusedError, find, literal, names, quoted

CATALOGS = ("main", "hive_metastore")
CHECK = "delta.constraints."


@dataclass
class Result:
    columns: list[Column]
    rows: list[Any]
    arrow: Any = None


def printed(name: Name) -> str:
    return ".".join(map(quoted, name))


def conditions(table: Relation) -> list[str]:
    checks = [condition for key, condition in table.properties.items() if key.startswith(CHECK)]
    return checks + [f"{quoted(column.name)} is not null" for column in table.columns if column.not_null]


class Storage:
    def __init__(self, folder: Path) -> None:
        catalogs = (f'{{name={json.dumps(name)}, type="memory", initial_database=["default"]}}' for name in CATALOGS)
        os.environ.update(SAIL_CATALOG__LIST=f"[{', '.join(catalogs)}]", SAIL_CATALOG__DEFAULT_CATALOG=CATALOGS[0])
        os.environ.update(SAIL_SPARK__SESSION_TIMEOUT_SECS="86400", RUST_LOG="error")
        # Sail puts a table that names no location under the current folder.
        folder.mkdir(exist_ok=True)
        os.chdir(folder)
        self.folder, self.server = folder, SparkConnectServer(ip="127.0.0.1")
        self.server.start()
        self.spark = SparkSession.builder.remote("sc://{}:{}".format(*self.server.listening_address)).create()
        self.spark.client.disable_reattachable_execute()  # It costs threads and a call for each statement.
        self.spark.conf.set("spark.sql.session.timeZone", "UTC")
        self.relations: dict[Name, Relation] = {}
        self.followed: dict[Name, object] = {}
        self.schema: Name = ()

    def run(self, sql: str) -> Any:
        """Any statement but a query runs at once. Gives a `DataFrame`."""
        return self.spark.sql(sql)

    def columns(self, select: str) -> list[Column]:
        return [Column(field.name, field.dataType.simpleString()) for field in self.run(select).schema]

    def query(self, select: str) -> Result:
        frame = self.run(select)
        columns, table = [Column(it.name, it.dataType.simpleString()) for it in frame.schema], frame.toArrow()
        return Result(columns, list(zip(*(column.to_pylist() for column in table.columns), strict=True)), table)

    def use(self, schema: Name) -> None:
        """A session may name a schema that is not there yet."""
        schema = schema if any(name[:2] == schema for name in self.relations) else (CATALOGS[0], "default")
        if schema != self.schema:
            self.spark.catalog.setCurrentCatalog(schema[0])
            self.spark.catalog.setCurrentDatabase(schema[1])
            self.schema = schema

    def held(self, name: Name) -> Relation:
        if name not in self.relations:
            raise RefusedError(f"[TABLE_OR_VIEW_NOT_FOUND] The table or view {printed(name)} cannot be found.")
        return self.relations[name]

    def write(self, name: Name, table: Relation, select: str | None, operation: str = "WRITE") -> None:
        """Puts a table with these rows in place of the old one, or fails and leaves that."""
        if table.properties.get("delta.columnMapping.mode") != "name":
            for column in (it for it in table.columns if set(it.name) & set(" ,;{}()\n\t=")):
                raise RefusedError(f"[DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES] {column.name}")
        folder = "t" + uuid.uuid4().hex
        table.location, scratch = str(self.folder / folder), printed((CATALOGS[0], "default", folder))
        columns = ", ".join(f"{quoted(it.name)} {it.type}" for it in table.columns)
        partitions = f"partitioned by ({', '.join(map(quoted, table.partitions))})" if table.partitions else ""
        self.run(f"create table {scratch} ({columns}) using delta {partitions} location {literal(table.location)}")
        if select:
            self.run(f"insert into {scratch} {select}")
            self.check(table, scratch)
        table.commit(operation)
        self.register(name, table)

    def check(self, table: Relation, rows: str) -> None:
        """Sail's own checks miss some writes."""
        for condition in conditions(table):
            if self.query(f"select 1 from {rows} where not ({condition})").rows:
                raise RefusedError(f"[DELTA_VIOLATE_CONSTRAINT_WITH_VALUES] {condition}")

    def change(self, name: Name, sql: str) -> list[Any]:
        """Runs a write, and gives its counts. Under a constraint it runs on a copy, so that it can be undone."""
        table, operation = self.held(name), sql.split()[0].upper().replace("INSERT", "WRITE")
        if not conditions(table):
            counts = list(self.run(sql).collect())
            table.commit(operation)
            return counts
        self.rewrite(name, self.draft(name), operation)
        try:
            counts = list(self.run(sql).collect())
            self.check(table, printed(name))
        except Exception:
            self.register(name, table)
            raise
        return counts

    def follow_tables(self, name: Name) -> object:
        """Sail fixes a view's rows when it is made, so one is made again if what it reads has changed. Gives that."""
        relation = self.relations.get(name)
        if not relation or not relation.definition:
            return relation and (relation.location, len(relation.history))
        read = (tuple(names(it.lower())) for (it,) in find(f"({NAME})", relation.definition))
        state = relation.created_at, [self.follow_tables(it) for it in read if it != name]
        if self.followed.get(name) != state:
            self.run(f"create or replace view {printed(name)} as {relation.definition}")
            self.followed[name] = state
        return state

    def rewrite(self, name: Name, table: Relation, operation: str = "CHANGE COLUMN") -> None:
        """Gives a table's rows the columns and constraints of `table`."""
        old = self.held(name)
        cells = (f"cast({quoted(it.name) if old.column(it.name) else 'null'} as {it.type})" for it in table.columns)
        named = ", ".join(f"{cell} as c{place}" for place, cell in enumerate(cells))
        self.write(name, table, f"select {named} from {printed(name)}", operation)

    def draft(self, name: Name) -> Relation:
        return copy.deepcopy(self.held(name))

    def register(self, name: Name, relation: Relation) -> None:
        if set("".join(name)) & set(" ./"):
            raise RefusedError(f"[INVALID_PARAMETER_VALUE] {printed(name)} is not a valid name")
        self.forget(name)
        if relation.definition:
            self.run(f"create view {printed(name)} as {relation.definition}")
        else:
            self.run(f"create table {printed(name)} using delta location {literal(relation.location)}")
        self.relations[name] = relation

    def forget(self, name: Name) -> None:
        if relation := self.relations.pop(name, None):
            self.run(f"drop {'view' if relation.definition else 'table'} {printed(name)}")
