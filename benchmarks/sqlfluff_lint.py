"""Lints a project with SQLFluff's templaters `rabbet` and `dbt` in turn, and compares their findings and their times.

python benchmarks/sqlfluff_lint.py PROJECT DIALECT, in an environment with the wheel and sqlfluff-templater-dbt
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

FIELDS = ("start_line_no", "start_line_pos", "code", "description")


class Lint(NamedTuple):
    seconds: float
    # By SQLFluff's own account, after templating. It leaves out its start.
    own_seconds: float
    findings: list[tuple[object, ...]]


def lint(project: Path, dialect: str, templater: str, *paths: str) -> Lint:
    command = [
        sys.executable,
        "-m",
        "sqlfluff",
        "lint",
        "--format",
        "json",
        "--dialect",
        dialect,
        "--templater",
        templater,
    ]
    with tempfile.NamedTemporaryFile("r") as report:
        started = time.perf_counter()
        environment = os.environ | {"DO_NOT_TRACK": "1"}
        subprocess.run(
            [*command, "--write-output", report.name, *paths],
            cwd=project,
            env=environment,
            capture_output=True,
            check=False,
        )
        seconds = time.perf_counter() - started
        files = json.load(report)
    findings = [(file["filepath"], *(it[field] for field in FIELDS)) for file in files for it in file["violations"]]
    own_seconds = sum(file["timings"].get(step, 0) for file in files for step in ("lexing", "parsing", "linting"))
    return Lint(seconds, own_seconds, findings)


def main(project: Path, dialect: str) -> None:
    folders = [name for name in ("models", "snapshots", "tests") if (project / name).is_dir()]
    one_file = str(min((project / "models").rglob("*.sql")).relative_to(project))
    for label, paths in (("The project", folders), ("One file", [one_file])):
        rounds = [[lint(project, dialect, templater, *paths) for templater in ("rabbet", "dbt")] for _ in range(3)]
        ours, theirs = (sorted(side)[1] for side in zip(*rounds, strict=True))
        if ours.findings != theirs.findings:
            raise SystemExit(f"The findings differ: {set(ours.findings) ^ set(theirs.findings)}")
        raw = sorted(lint(project, dialect, "jinja", *paths) for _ in range(3))[1]
        print(
            f"{label}: the same {len(ours.findings)} findings. rabbet {ours.seconds:.2f} s, dbt {theirs.seconds:.2f} s. "
            f"Ratio: {theirs.seconds / ours.seconds:.1f}. SQLFluff's own: {ours.own_seconds:.2f} s. "
            f"With its templater jinja: {raw.seconds:.2f} s"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
