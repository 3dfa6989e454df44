"""Times `validate` beside its bare statements on Postgres, and the answer to a save under `--watch`.

python benchmarks/validate_speed.py RABBET PROJECT MODEL_FILE COLUMN, with PG* naming the profile's database for psql

Each save renames the model's last `as COLUMN`, or gives it its name back.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

RUNS = 5


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def statements(rabbet: Path, project: Path) -> list[str]:
    command = [str(rabbet), "validate", "--log-format", "json", "--log-level", "debug"]
    lines = subprocess.run(command, cwd=project, check=True, capture_output=True, text=True).stdout.splitlines()
    return [event["data"]["sql"] for event in map(json.loads, lines) if event["info"]["name"] == "SQLQuery"]


def saves(rabbet: Path, project: Path, model: Path, texts: list[str]) -> list[float]:
    with subprocess.Popen([rabbet, "validate", "--watch"], cwd=project, stdout=subprocess.PIPE, text=True) as watch:

        def answer(text: str | None) -> None:
            if text is not None:
                model.write_text(text)
            next(line for line in watch.stdout or [] if line.startswith("Watching"))

        answer(None)
        times = [seconds(partial(answer, text)) for text in texts * RUNS]
        watch.terminate()
        watch.communicate()
    return times


def main(rabbet: Path, project: Path, model: Path, column: str) -> None:
    script = ";\n".join(sent := statements(rabbet, project))
    psql = ["psql", "--quiet", "--no-psqlrc", "--set", "ON_ERROR_STOP=1"]
    own, bare = [], []
    for _ in range(RUNS):
        own.append(seconds(lambda: subprocess.run([rabbet, "validate"], cwd=project, check=True, capture_output=True)))
        bare.append(seconds(lambda: subprocess.run(psql, input=script, text=True, check=True, capture_output=True)))
    whole, floor = statistics.median(own), statistics.median(bare)
    print(f"validate: {whole:.2f} s. Its {len(sent)} statements in psql: {floor:.2f} s. Ratio: {whole / floor:.2f}")

    code = model.read_text()
    for label, edited in [
        ("keeps", code + "\n-- edited"),
        ("changes", " as renamed".join(code.rsplit(f" as {column}", 1))),
    ]:
        times = saves(rabbet, project, model, [edited, code])
        print(f"A save that {label} the columns: {statistics.median(times):.3f} s, and at most {max(times):.3f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4])
