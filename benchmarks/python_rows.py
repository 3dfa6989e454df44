"""Times rabbet and dbt-duckdb in turn, as a Python model passes ten million rows through. It needs Linux.

python benchmarks/python_rows.py target/release/rabbet, in an environment with dbt-duckdb, pandas, Polars and PyArrow
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import projects

ROWS = 10_000_000
EVENTS = f"""{{{{ config(materialized='table') }}}}
select range as id, range / 7 as amount, md5(range::varchar) as note, timestamp '2024-01-01' + to_seconds(range) as seen_at
from range({ROWS})"""
FRAMES = {"relation": "", "arrow": ".to_arrow_table()", "polars": ".pl()", "pandas": ".df()"}


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def resident_bytes(process: int) -> int:
    """With that of its children."""
    try:
        own = int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        children = " ".join(file.read_text() for file in Path(f"/proc/{process}/task").glob("*/children"))
    except OSError:
        return 0
    return own + sum(resident_bytes(int(child)) for child in children.split())


def cost(tool: str, folder: Path, model: str) -> Cost:
    started, peak = time.perf_counter(), 0
    environment = os.environ | {"DO_NOT_TRACK": "1", "RABBET_PYTHON": sys.executable}
    child = subprocess.Popen([tool, "--quiet", "run", "--select", model], cwd=folder, env=environment)
    while child.poll() is None:
        peak = max(peak, resident_bytes(child.pid))
        time.sleep(0.02)
    if child.returncode:
        raise SystemExit(f"{tool} failed to build {model}")
    return Cost(time.perf_counter() - started, peak / 1e6)


def main(rabbet: str, folder: Path) -> None:
    tools = [str(Path(rabbet).absolute()), str(Path(sys.executable).with_name("dbt"))]
    projects.write(
        folder / "profiles.yml",
        json.dumps({"bench": {"outputs": {"default": {"type": "duckdb", "path": "bench.duckdb"}}}}),
    )
    projects.write(folder / "dbt_project.yml", "name: bench\nprofile: bench\n")
    projects.write(folder / "models/events.sql", EVENTS)
    cost(tools[0], folder, "events")
    for name, conversion in FRAMES.items():
        projects.write(
            folder / "models/passed.py", f"def model(dbt, session):\n    return dbt.ref('events'){conversion}\n"
        )
        rounds = [[cost(tool, folder, "passed") for tool in tools] for _ in range(3)]
        ours, theirs = (Cost(*map(statistics.median, zip(*side, strict=True))) for side in zip(*rounds, strict=True))
        print(
            f"{name}: rabbet {ours.seconds:.1f} s, {ours.megabytes:.0f} MB. dbt {theirs.seconds:.1f} s, {theirs.megabytes:.0f} MB. "
            f"Ratios: {ours.seconds / theirs.seconds:.2f}, {ours.megabytes / theirs.megabytes:.2f}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
