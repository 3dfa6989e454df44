"""Compares each model's `column_lineage.json` with sqlglot's origins, after `rabbet docs generate`.

python benchmarks/column_origins.py PROJECT DIALECT, in an environment with sqlglot
"""

import json
import sys
from pathlib import Path
from typing import Any

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError
from sqlglot.lineage import lineage
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import build_scope

# The schema, the table and the column.
Origin = tuple[str, str, str]
Json = Any


def by_rabbet(node: str, column: str, traced: Json, tables: Json) -> set[Origin] | None:
    """An ephemeral model is a parent to rabbet, and a CTE to sqlglot."""
    parents = traced[node].get(column)
    if parents is None:
        return None
    origins: set[Origin] = set()
    for parent in parents:
        if table := tables.get(parent["node"]):
            origins.add((table["metadata"]["schema"], table["metadata"]["name"], parent["column"].lower()))
        elif (above := by_rabbet(parent["node"], parent["column"], traced, tables)) is not None:
            origins |= above
        else:
            return None
    return origins


def by_sqlglot(sql: str, columns: list[str], schema: Json, dialect: str) -> dict[str, set[Origin]]:
    query = qualify(parse_one(sql, dialect=dialect), schema=schema, dialect=dialect, validate_qualify_columns=False)
    scope, found = build_scope(query), {}
    for column in columns:
        quoted = exp.column(column, quoted=True)
        root = lineage(quoted, query, schema, dialect=dialect, scope=scope, trim_selects=False, copy=False)
        leaves = [(step.source, step.name) for step in root.walk() if isinstance(step.source, exp.Table)]
        found[column] = {(it.db, it.name, name.rsplit(".")[-1].strip('"').lower()) for it, name in leaves if it.db}
    return found


def main(project: Path, dialect: str) -> int:
    names = ("manifest", "catalog", "column_lineage")
    manifest, catalog, traced = (json.loads((project / f"target/{name}.json").read_text()) for name in names)
    tables: Json = catalog["nodes"] | catalog["sources"]
    schema: Json = {}
    for table in tables.values():
        place = table["metadata"]
        types = {name: "text" for name in table["columns"]}
        schema.setdefault(place["database"], {}).setdefault(place["schema"], {})[place["name"]] = types
    same = compared = 0
    for node, table in catalog["nodes"].items():
        if not node.startswith("model."):
            continue
        try:
            theirs = by_sqlglot(manifest["nodes"][node]["compiled_code"], list(table["columns"]), schema, dialect)
        except SqlglotError as error:
            print(f"{node}: sqlglot fails: {error}")
            continue
        for column, expected in theirs.items():
            ours = by_rabbet(node, column, traced["nodes"], tables)
            compared += 1
            same += ours == expected
            if ours is None:
                print(f"{node}.{column}: unknown to rabbet")
            elif ours != expected:
                print(f"{node}.{column}: only rabbet {sorted(ours - expected)}, only sqlglot {sorted(expected - ours)}")
    print(f"The same origins for {same} of {compared} columns: {same / compared:.2%}")
    return int(same < 0.99 * compared)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
