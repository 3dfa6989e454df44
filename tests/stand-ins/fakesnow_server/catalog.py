"""What Snowflake knows of its objects and fakesnow does not, and the `show` commands that tell it."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]
# Stands for Snowflake's clock.
MOMENTS = itertools.count(1)


@dataclass
class Facts:
    is_temporary: bool = False
    is_transient: bool = False
    is_iceberg: bool = False
    # Of a dynamic table, which is kept as a view.
    settings: dict[str, str] | None = None
    grants: set[tuple[str, str]] = field(default_factory=set)
    # A view's statement.
    text: str | None = None
    row_policies: list[str] = field(default_factory=list)
    # By column.
    masks: dict[str, str] = field(default_factory=dict)
    created: int = field(default_factory=lambda: next(MOMENTS))
    committed: int = 0


# By each object's whole name, in upper case.
FACTS: dict[str, Facts] = {}


class UnlistableError(Exception):
    snowflake_code = ("002043", "02000")

    def __str__(self) -> str:
        return "SQL compilation error:\nObject does not exist, or operation cannot be performed."


def stored(name: str) -> str:
    return name.replace('"', "").upper()


def facts(name: str) -> Facts:
    return FACTS.setdefault(stored(name), Facts())


def texts(names: str, rows: Iterable[Sequence[str | None]]) -> Json:
    sizes = {"type": "text", "nullable": True, "length": 255, "precision": None, "scale": None}
    return {"rowtype": [{"name": name} | sizes for name in names.split()], "rowset": [list(row) for row in rows]}


def dynamic_settings(clauses: str) -> dict[str, str]:
    settings = {name.lower(): value.strip("'") for name, value in re.findall(r"(\w+)\s*=\s*('[^']*'|\w+)", clauses)}
    if keys := re.search(r"cluster by \((.*?)\)", clauses):
        settings["cluster_by"] = f"LINEAR({keys[1]})"
    return {"text": "create dynamic table"} | settings


def objects(schema: str, listed: Iterable[Sequence[str]]) -> Json:
    rows = []
    for name, kind in listed:
        known, flag = facts(f"{schema}.{name}"), "NY"
        is_dynamic = known.settings is not None
        shown = "VIEW" if kind == "VIEW" and not is_dynamic else "TABLE"
        if not known.is_temporary:
            rows.append([name, *stored(schema).split("."), shown, flag[is_dynamic], flag[known.is_iceberg]])
    return texts("name database_name schema_name kind is_dynamic is_iceberg", rows)


def dynamic_tables(name: str, schema: str) -> Json:
    columns = "text target_lag warehouse refresh_mode immutable_where cluster_by scheduler initialization_warehouse"
    settings = facts(f"{schema}.{name}").settings
    rows = [] if settings is None else [[name, *stored(schema).split("."), *map(settings.get, columns.split())]]
    return texts(f"name database_name schema_name {columns}", rows)


def show(kinds: str, name: str, schema: str, listed: Iterable[Sequence[str]]) -> Json:
    """`show tables like` and its kin, for a pattern that is one name."""
    rows = []
    for found, kind in (it for it in listed if it[0].upper() == name.upper()):
        known, flag = facts(f"{schema}.{found}"), "NY"
        is_dynamic = known.settings is not None
        if kinds == ("views" if kind == "VIEW" and not is_dynamic else "tables"):
            flags = flag[is_dynamic], flag[known.is_iceberg]
            rows.append([found, "TRANSIENT" if known.is_transient else kind, str(known.created), known.text, "1024", *flags])
    return texts("name kind created_on text bytes is_dynamic is_iceberg", rows)


def plan(name: str, columns: Iterable[str]) -> Json:
    """That of `select *`."""
    known = facts(name)
    shown = ", ".join("'***'" if column in known.masks else column for column in columns)
    scan = "DynamicSecureView" if known.row_policies else "TableScan"
    return texts("operation expressions", [("GlobalStats", None), ("Result", shown), (scan, None)])


def state_of_tables(sql: str) -> tuple[object, ...] | None:
    """What a cached result of the query rests on. None if it is not cached, as one of a view is not here."""
    read = [FACTS.get(stored(name)) for name in re.findall(r"(?i)\b(?:from|join)\s+(\S+\.\S+)", sql)]
    if not re.match(r"(?i)select\b", sql) or re.search(r"(?i)current_|random|uuid|sysdate", sql):
        return None
    states = tuple((it.created, it.committed) if it and not it.text else None for it in read)
    return states if states and all(states) else None


def grants(name: str) -> Json:
    rows = [[privilege, "ROLE", role] for privilege, role in sorted(facts(name).grants)]
    return texts("privilege granted_to grantee_name", rows)


def change_grant(verb: str, privilege: str, name: str, role: str) -> Json:
    held = facts(name).grants
    (held.add if verb.lower() == "grant" else held.discard)((privilege.upper(), stored(role)))
    return {}
