"""Times rabbet and Trino's Python client in turn, as each fetches the same million rows.

scripts/test-warehouse trino -- python3 benchmarks/trino_rows.py target/release/rabbet
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import projects

ROWS = 1_000_000
FILL = """create table ice.bench.events as
select n as id, cast(n / 100.0 as decimal(12, 2)) as amount, to_hex(md5(to_utf8(cast(n as varchar)))) as note,
  timestamp '2024-01-01 00:00:00.000000' + n * interval '1' second as seen_at, n / 7e0 as ratio
from (select a * 1000 + b as n from unnest(sequence(0, 999)) as x (a), unnest(sequence(0, 999)) as y (b))"""
READ = "select * from ice.bench.events"
MACRO = "{% macro fetch(sql) %}{% do print(run_query(sql).rows | length) %}{% endmacro %}"
CLIENT = """import sys, trino
print(len(trino.dbapi.connect("127.0.0.1", int(sys.argv[1]), "admin").cursor().execute(sys.argv[2]).fetchall()))"""


def seconds_to_read(command: list[str]) -> float:
    started = time.perf_counter()
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if printed.split() != [str(ROWS)]:
        raise SystemExit(f"{command[0]} printed: {printed}")
    return time.perf_counter() - started


def main(rabbet: str, folder: Path) -> None:
    port = os.environ["TRINO_PORT"]
    output = {"type": "trino", "host": "127.0.0.1", "port": port, "user": "admin", "catalog": "ice", "schema": "bench"}
    projects.write(folder / "profiles.yml", json.dumps({"bench": {"outputs": {"default": output}}}))
    projects.write(folder / "dbt_project.yml", "name: bench\nprofile: bench\n")
    projects.write(folder / "macros/fetch.sql", MACRO)

    def fetching(sql: str) -> list[str]:
        places = ["--project-dir", str(folder), "--profiles-dir", str(folder)]
        return [rabbet, "--quiet", "run-operation", "fetch", "--args", json.dumps({"sql": sql}), *places]

    for sql in ("create schema ice.bench", FILL, READ):
        subprocess.run(fetching(sql), stdout=subprocess.DEVNULL, check=True)
    commands = [fetching(READ), [os.environ["TRINO_PYTHON"], "-c", CLIENT, port, READ]]
    rounds = [[seconds_to_read(command) for command in commands] for _ in range(3)]
    ours, theirs = (statistics.median(side) for side in zip(*rounds, strict=True))
    print(f"rabbet: {ours:.1f} s. The Python client: {theirs:.1f} s. Ratio: {ours / theirs:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
