"""What Unity Catalog records of relations, and its `information_schema`. Sail has none of it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from syntax import literal

Row = Sequence[str | None]
Name = tuple[str, ...]


@dataclass
class Column:
    name: str
    type: str
    not_null: bool = False
    comment: str | None = None
    tags: dict[str, str] = field(default_factory=dict)
    mask: tuple[str, str] | None = None


@dataclass
class Key:
    columns: list[str]
    parent: Name | None = None


@dataclass
class Pipeline:
    query: str
    schedule: str


@dataclass
class Relation:
    columns: list[Column]
    type: str = "MANAGED"
    location: str = ""
    definition: str = ""
    pipeline: Pipeline | None = None
    partitions: list[str] = field(default_factory=list)
    comment: str | None = None
    properties: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    keys: dict[str, Key] = field(default_factory=dict)
    row_filter: tuple[str, str] | None = None
    grants: set[tuple[str, str]] = field(default_factory=set)
    # Each commit's time and operation, from version 0.
    history: list[tuple[float, str]] = field(default_factory=list)
    created_at: float = field(default_factory=time.time)

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name.lower() == name.lower()), None)

    def commit(self, operation: str) -> None:
        self.history.append((time.time(), operation))

    def described(self, *, extended: bool) -> list[Row]:
        rows: list[Row] = [(column.name, column.type, column.comment) for column in self.columns]
        if self.partitions:
            heading: list[Row] = [("# Partition Information", "", ""), ("# col_name", "data_type", "comment")]
            rows += heading + [row for row in rows if row[0] in self.partitions]
        if extended:
            details = {"Comment": self.comment, "Provider": None if self.definition else "delta", "Owner": "owner"}
            if self.pipeline:
                details |= {"View Text": self.pipeline.query, "Refresh Schedule": self.pipeline.schedule}
            rows += [("", "", ""), ("# Detailed Table Information", "", "")]
            rows += [(label, value, "") for label, value in details.items() if value]
        return rows


TABLE = "table_catalog table_schema table_name"
TAGGED = "catalog_name schema_name table_name"
CONSTRAINT = "constraint_catalog constraint_schema constraint_name"
HEADINGS = {
    "tables": f"{TABLE} table_type data_source_format comment table_owner last_altered",
    "table_privileges": f"{TABLE} grantee privilege_type",
    "views": f"{TABLE} view_definition",
    "columns": f"{TABLE} column_name ordinal_position full_data_type is_nullable comment",
    "table_tags": f"{TAGGED} tag_name tag_value",
    "column_tags": f"{TAGGED} column_name tag_name tag_value",
    "column_masks": f"{TABLE} column_name mask_name using_columns",
    "row_filters": f"{TABLE} filter_name target_columns",
    "table_constraints": f"{TABLE} {CONSTRAINT} constraint_type",
    "key_column_usage": f"{TABLE} {CONSTRAINT} column_name ordinal_position",
    "referential_constraints": f"{TABLE} {CONSTRAINT} " + CONSTRAINT.replace("constraint_", "unique_constraint_"),
}


def facts(name: Name, relations: dict[Name, Relation]) -> Iterator[tuple[str, Row]]:
    relation = relations[name]
    yield "tables", (relation.type, None if relation.definition else "DELTA", relation.comment, "owner", str(relation.created_at))
    yield from (("table_privileges", grant) for grant in relation.grants)
    if relation.definition:
        yield "views", (relation.definition,)
    if relation.pipeline and relation.type == "MATERIALIZED_VIEW":
        yield "views", (relation.pipeline.query,)
    if relation.row_filter:
        yield "row_filters", relation.row_filter
    yield from (("table_tags", tag) for tag in relation.tags.items())
    for place, column in enumerate(relation.columns):
        yield "columns", (column.name, str(place), column.type, "NO" if column.not_null else "YES", column.comment)
        yield from (("column_tags", (column.name, *tag)) for tag in column.tags.items())
        if column.mask:
            yield "column_masks", (column.name, *column.mask)
    for key_name, key in relation.keys.items():
        constraint = (*name[:2], key_name)
        yield "table_constraints", (*constraint, "FOREIGN KEY" if key.parent else "PRIMARY KEY")
        yield from (("key_column_usage", (*constraint, it, str(place))) for place, it in enumerate(key.columns, 1))
        if key.parent and key.parent in relations:
            primary = (it for it, other in relations[key.parent].keys.items() if not other.parent)
            yield from (("referential_constraints", (*constraint, *key.parent[:2], it)) for it in primary)


def information(view: str, relations: dict[Name, Relation], sql: str) -> str:
    """A subquery with the rows of one view of `information_schema`, less some that `sql` cannot want. Sail is slow."""
    heading = HEADINGS[view].split()
    listed = (name for name in relations if name[0] != "hive_metastore")
    listed = (it for it in listed if "table_name in (" not in sql or all(literal(part) in sql for part in it))
    rows = [(*name, *row) for name in listed for kind, row in facts(name, relations) if kind == view]
    values = ", ".join(f"({', '.join(map(literal, row))})" for row in [["0"] * len(heading), *rows])
    cells = (f"cast({name} as int) as {name}" if name == "ordinal_position" else name for name in heading)
    return f"(select {', '.join(cells)} from values {values} as v ({', '.join(heading)}) where table_name <> '0')"
