"""Times rabbet and dbt-core in turn on the same projects, and prints the ratios as a Markdown table."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import projects
from distant import distant_port

ROUND_TRIP_SECONDS = 0.020


@dataclass(frozen=True)
class Workload:
    name: str
    description: str
    project: Callable[[Path, int], None]
    size: int
    command: str
    warehouse: Literal["duckdb", "postgres"] = "duckdb"
    # Built beforehand, and then run with the server far away.
    idle: bool = False


WORKLOADS = [
    Workload("startup", "`parse`, 4 models", projects.pipeline, 4, "parse"),
    Workload("parse", "`parse`, 1,000 models and 2,000 tests", projects.pipeline, 1000, "parse"),
    Workload("macros", "`parse`, 300 models that are all macros", projects.macro_heavy, 300, "parse"),
    Workload("compile", "`compile`, 500 models and 1,000 tests", projects.pipeline, 500, "compile"),
    Workload("duckdb", "`build` on DuckDB, 100 models and 200 tests", projects.pipeline, 100, "build"),
    Workload("postgres", "`build` on Postgres, the same", projects.pipeline, 100, "build", "postgres"),
    Workload("idle", "`run`, 50 idle models, Postgres 20 ms away", projects.incrementals, 50, "run", "postgres", True),
    Workload("seed", "`seed`, 50,000 rows into Postgres", projects.seed, 50_000, "seed", "postgres"),
]


@dataclass(frozen=True)
class Measurement:
    seconds: float
    # Each node that was parsed or run, with its status.
    work: frozenset[tuple[str, str]]


def write_profile(folder: Path, warehouse: str, port: int, schema: str) -> None:
    server = {"host": os.environ["PGHOST"], "user": os.environ["PGUSER"], "password": os.environ["PGPASSWORD"]}
    postgres = {**server, "port": port, "dbname": "postgres", "schema": schema}
    output = {"type": warehouse, "threads": 4, **(postgres if warehouse == "postgres" else {"path": "sensors.duckdb"})}
    projects.write(folder / "profiles.yml", json.dumps({"sensors": {"target": "only", "outputs": {"only": output}}}))


def run(tool: Path, command: str, folder: Path) -> float:
    """Starts with no `target` folder, so that no cache helps."""
    shutil.rmtree(folder / "target", ignore_errors=True)
    environment = {**os.environ, "DO_NOT_TRACK": "1", "DBT_PROFILES_DIR": str(folder)}
    started = time.perf_counter()
    ended = subprocess.run([tool, command], cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if ended.returncode:
        raise SystemExit(f"`{tool} {command}` failed:\n{ended.stdout[-2000:]}{ended.stderr[-2000:]}")
    return time.perf_counter() - started


def work_done(command: str, target: Path) -> frozenset[tuple[str, str]]:
    if command == "parse":
        return frozenset((node, "parsed") for node in json.loads((target / "manifest.json").read_text())["nodes"])
    results = json.loads((target / "run_results.json").read_text())["results"]
    return frozenset((result["unique_id"], result["status"]) for result in results)


def measure(tool: Path, workload: Workload) -> Measurement:
    with tempfile.TemporaryDirectory() as scratch:
        folder, port, schema = Path(scratch), int(os.environ["PGPORT"]), f"bench_{uuid.uuid4().hex}"
        workload.project(folder, workload.size)
        write_profile(folder, workload.warehouse, port, schema)
        if workload.idle:
            run(tool, "build", folder)
            write_profile(folder, "postgres", distant_port(os.environ["PGHOST"], port, ROUND_TRIP_SECONDS), schema)
        return Measurement(run(tool, workload.command, folder), work_done(workload.command, folder / "target"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rabbet", type=Path, required=True)
    parser.add_argument("--dbt", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=[workload.name for workload in WORKLOADS])
    options = parser.parse_args()
    tools: list[Path] = [options.rabbet.absolute(), options.dbt.absolute()]

    # The first use compiles the adapters, and may fetch DuckDB.
    for warehouse in ("duckdb", "postgres"):
        measure(tools[0], Workload("", "", projects.seed, 1, "seed", warehouse))

    print("| Workload | dbt-core | rabbet | Times faster |\n|---|--:|--:|--:|")
    for workload in (workload for workload in WORKLOADS if not options.only or workload.name in options.only):
        rounds = [[measure(tool, workload) for tool in tools] for _ in range(options.runs)]
        if any(ours.work != theirs.work or not ours.work for ours, theirs in rounds):
            raise SystemExit(f"the two tools did different work in `{workload.name}`")
        ours, theirs = (statistics.median(each.seconds for each in side) for side in zip(*rounds, strict=True))
        print(f"| {workload.description} | {theirs:.1f} s | {ours:.3f} s | {theirs / ours:.0f} |", flush=True)


if __name__ == "__main__":
    main()
