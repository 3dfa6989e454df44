"""What Snowflake knows of its objects and fakesnow does not, and the `show` commands that tell it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass
class Facts:
    is_temporary: bool = False
    is_transient: bool = False
    is_iceberg: bool = False
    # Of a dynamic table, which is kept as a view.
    settings: dict[str, str] | None = None
    grants: set[tuple[str, str]] = field(default_factory=set)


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


def tables(name: str, schema: str) -> Json:
    return texts("name kind", [[name, "TRANSIENT" if facts(f"{schema}.{name}").is_transient else "TABLE"]])


def grants(name: str) -> Json:
    rows = [[privilege, "ROLE", role] for privilege, role in sorted(facts(name).grants)]
    return texts("privilege granted_to grantee_name", rows)


def change_grant(verb: str, privilege: str, name: str, role: str) -> Json:
    held = facts(name).grants
    (held.add if verb.lower() == "grant" else held.discard)((privilege.upper(), stored(role)))
    return {}
