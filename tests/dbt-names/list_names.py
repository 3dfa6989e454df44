"""Lists the names that Jinja can reach under dbt-core: list_names.py ADAPTER

Run it with a Python that has dbt-core and that adapter. It parses a tiny project, and connects to nothing.
It writes ADAPTER.json beside itself. On Postgres it also writes core.json, with the names that every adapter shares.
"""

import dataclasses
import json
import os
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

os.environ["DO_NOT_TRACK"] = "1"

import agate
from dbt.adapters.contracts.connection import AdapterResponse
from dbt.adapters.factory import get_adapter_by_type
from dbt.artifacts.schemas.results import TimingInfo
from dbt.artifacts.schemas.run import RunResult
from dbt.cli.main import dbtRunner
from dbt.context.providers import generate_runtime_model_context

LOOPBACK = {"host": "127.0.0.1", "port": 9}
PROFILES: dict[str, dict[str, Any]] = {
    "bigquery": {"method": "oauth-secrets", "token": "t", "project": "p", "api_endpoint": "http://127.0.0.1:9"},
    "clickhouse": LOOPBACK,
    "databricks": {"host": "127.0.0.1", "http_path": "/sql/1.0/warehouses/w", "token": "t", "catalog": "c"},
    "doris": {**LOOPBACK, "username": "u", "password": "p"},
    "duckdb": {"path": ":memory:"},
    "postgres": {**LOOPBACK, "user": "u", "password": "p", "dbname": "d"},
    "snowflake": {**LOOPBACK, "account": "a", "user": "u", "password": "p", "database": "d"},
}
FILES = {
    "dbt_project.yml": "{name: names, profile: names}",
    "models/model.sql": "select 1 as id",
    "models/model.yml": "models: [{name: model, columns: [{name: id, data_tests: [unique]}]}]",
    "seeds/seed.csv": "id\n1\n",
    "snapshots/snapshot.yml": "snapshots: [{name: snapshot, relation: ref('model'), "
    "config: {unique_key: id, strategy: check, check_cols: all}}]",
}

Members = dict[str, list[str]]


def public(*objects: object) -> list[str]:
    """Jinja's sandbox hides each name that starts with an underscore."""
    names = {name for it in objects for name in dir(it)}
    names |= {field.name for it in objects if dataclasses.is_dataclass(it) for field in dataclasses.fields(it)}
    return sorted(name for name in names if not name.startswith("_"))


def parse(adapter: str, folder: Path) -> Any:
    target = {"type": adapter, "schema": "s", **PROFILES[adapter]}
    profiles = {"names": {"target": "dev", "outputs": {"dev": target}}}
    for name, text in {**FILES, "profiles.yml": json.dumps(profiles)}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    outcome = dbtRunner().invoke(["parse", "--quiet", "--project-dir", str(folder), "--profiles-dir", str(folder)])
    if not outcome.success:
        sys.exit(f"dbt could not parse the project: {outcome.exception}")
    return outcome.result


def adapter_members(adapter: Any, context: dict[str, Any]) -> Members:
    return {
        "adapter": sorted({*public(context["adapter"]), *adapter._available_}),
        "relation": public(context["this"]),
        "column": public(adapter.Column.create("id", "integer")),
        "target": sorted(context["target"]),
    }


def core_members(manifest: Any, context: dict[str, Any]) -> Members:
    table = agate.Table([[1]], ["id"])
    members = {
        "config": public(context["config"]),
        "exceptions": sorted(context["exceptions"]),
        "flags": public(context["flags"]),
        "project": public(context["adapter"].config),
        "result": public(RunResult),
        "timing": public(TimingInfo),
        "response": public(AdapterResponse),
        "table": public(table),
        "table.rows": public(table.rows),
        "table.row": public(table.rows[0]),
        "table.column": public(table.columns[0]),
        "table.type": public(table.column_types[0]),
        "table.groups": public(table.group_by("id")),
    }
    for node in manifest.nodes.values():
        members[f"{node.resource_type}"] = public(node)
        members[f"{node.resource_type}.config"] = public(node.config)
    for name, module in context["modules"].items():
        members[f"modules.{name}"] = sorted(module)
    return members


def write(name: str, packages: list[str], names: dict[str, Any]) -> None:
    listed = {"versions": {package: version(package) for package in packages}, **names}
    (Path(__file__).parent / f"{name}.json").write_text(json.dumps(listed, indent=0) + "\n")


def main(kind: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        manifest = parse(kind, Path(folder))
        adapter = get_adapter_by_type(kind)
        context = generate_runtime_model_context(manifest.nodes["model.names.model"], adapter.config, manifest)
    core_macros = sorted(it.name for it in manifest.macros.values() if it.package_name == "dbt")
    own_macros = sorted({it.name for it in manifest.macros.values()} - set(core_macros))
    write(kind, [f"dbt-{kind}"], {"macros": own_macros, "members": adapter_members(adapter, context)})
    if kind == "postgres":
        variables = sorted(set(context) - {*core_macros, *own_macros, "names"})
        names = {"macros": core_macros, "variables": variables, "members": core_members(manifest, context)}
        write("core", ["dbt-core", "dbt-adapters", "agate"], names)


if __name__ == "__main__":
    main(sys.argv[1])
