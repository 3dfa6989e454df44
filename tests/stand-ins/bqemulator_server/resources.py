"""What BigQuery's API says of a table, and bqemulator does not."""

import re
from typing import Any

from bqemulator.catalog.ddl_sync import _introspect_schema
from bqemulator.storage.sql_identifiers import quoted_table_ref
from dialect import INGESTION_TIME, rewritten

Json = dict[str, Any]
Name = tuple[str, ...]

NAME = r"`([^`]*)`\.`([^`]*)`\.`([^`]*)`"
WRITE = re.compile(rf"(?:(?:insert|merge) into|delete from|update|(?:alter|truncate) table) {NAME}")
CREATION = re.compile(
    rf"(?:create (?:or replace )?|(alter) )(table|view|materialized view) (?:if not exists )?{NAME}(.*?)(?:\bas\s|;|$)",
    re.DOTALL,
)
ENGINE_TYPES = {"INTEGER": "BIGINT", "FLOAT": "DOUBLE"}
PARTITION_NAMES = {"HOUR": "%Y%m%d%H", "DAY": "%Y%m%d", "MONTH": "%Y%m", "YEAR": "%Y"}


class Resources:
    def __init__(self, context: Any) -> None:
        self.context = context
        self.additions: dict[Name, Json] = {}

    def note(self, sql: str) -> None:
        """The emulator's resource of a table keeps the time and the columns that it was created with."""
        for name in WRITE.findall(sql):
            if table := self.context.catalog.get_table(*name):
                changes = {"last_modified_time": self.context.clock.now()}
                if "alter table" in sql:
                    changes["schema_"] = _introspect_schema(*name, self.context)
                self.context.catalog.update_table(table.model_copy(update=changes))
        for alters, kind, *name, clauses in CREATION.findall(sql):
            added = self.additions.setdefault(tuple(name), {})
            if not alters:
                copied = re.search(rf"copy {NAME}", clauses)
                added.clear()
                added |= self.additions.get(copied.groups(), {}) if copied else partitioning(clauses)
            if kind == "view" and not alters:
                added["view"] = {"query": re.split(r"\bas\s", sql[sql.index("create ") :], maxsplit=1)[1].rstrip("; \n")}
            if kind == "materialized view":
                minutes = re.search(r"refresh_interval_minutes\s*=\s*([\d.]+)", clauses)
                interval = str(int(float(minutes[1] if minutes else 30) * 60000))
                added |= {"type": "MATERIALIZED_VIEW", "materializedView": {"enableRefresh": True, "refreshIntervalMs": interval}}

    def state_of_tables(self, sql: str) -> tuple[object, ...] | None:
        """What a cached result of the query rests on. None if it is not cached, as one of a view is not here."""
        if not rewritten(sql).startswith("select") or re.search(r"(?i)current_|rand\(|uuid|session_user", sql):
            return None
        tables = [self.context.catalog.get_table(*name) for name in re.findall(NAME, sql)]
        times = tuple(it.last_modified_time if it and it.table_type == "TABLE" else None for it in tables)
        return times if times and all(times) else None

    def complete(self, table: Json) -> Json:
        name = tuple(table["tableReference"][part] for part in ("projectId", "datasetId", "tableId"))
        if "schema" in table:
            table["schema"]["fields"] = [it for it in table["schema"].get("fields", []) if it["name"] != INGESTION_TIME]
        if "schema" in table and table.get("type") == "TABLE":
            table["numRows"] = str(self.engine(f"select count(*) from {quoted_table_ref(*name)}")[0][0])
        return self.additions.get(name, {}) | table | {key: it for key, it in self.additions.get(name, {}).items() if key in ("type", "view")}

    def add_columns(self, name: Name, fields: list[Json]) -> None:
        """The emulator changes only the resource when a table's schema is patched."""
        table = quoted_table_ref(*name)
        present = {row[0] for row in self.engine(f"describe {table}")}
        for field in fields:
            if field["name"] not in present:
                self.engine(f'alter table {table} add column "{field["name"]}" {ENGINE_TYPES.get(field["type"], field["type"])}')

    def copy_partition(self, source: Json, destination: Json) -> None:
        names = [(it["projectId"], it["datasetId"], *it["tableId"].split("$")) for it in (source, destination)]
        (*origin, partition), (*target, _) = names
        layouts = [self.additions.get(tuple(name), {}).get("timePartitioning") for name in (origin, target)]
        if not layouts[0] or layouts[0] != layouts[1]:
            raise ValueError("Failed to copy a partition between tables that are partitioned differently")
        within = f"strftime({layouts[0].get('field', INGESTION_TIME)}, '{PARTITION_NAMES[layouts[0]['type']]}') = '{partition}'"
        self.engine(f"delete from {quoted_table_ref(*target)} where {within}")
        self.engine(f"insert into {quoted_table_ref(*target)} select * from {quoted_table_ref(*origin)} where {within}")

    def engine(self, sql: str) -> list[Any]:
        return list(self.context.engine.execute(sql).fetchall())


def partitioning(clauses: str) -> Json:
    found = re.search(r"partition by (?:\w+_trunc\()?(\w+)(?:, (\w+)\))?", clauses)
    if not found or found[1] == "range_bucket":
        return {}
    field = {} if found[1].startswith("_PARTITION") else {"field": found[1]}
    return {"timePartitioning": field | {"type": (found[2] or "day").upper()}}
