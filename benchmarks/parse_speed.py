"""Times `parse` on a project of yours beside another dbt, and then `compile --select` after an edit.

python benchmarks/parse_speed.py RABBET PROJECT [--peer DBT] [--edit MODEL_FILE] [--runs N]

The project's folder holds its profiles.yml. No warehouse is reached, unless the edited model's Jinja queries one.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path


def seconds(tool: Path, project: Path, target: str, *arguments: str) -> float:
    environment = {**os.environ, "DO_NOT_TRACK": "1", "DBT_PROFILES_DIR": ".", "DBT_TARGET_PATH": target}
    started = time.perf_counter()
    ended = subprocess.run(
        [tool, *arguments], cwd=project, env=environment, capture_output=True, text=True, check=False
    )
    if ended.returncode:
        raise SystemExit(f"`{tool} {arguments[0]}` failed:\n{ended.stdout[-2000:]}{ended.stderr[-2000:]}")
    return time.perf_counter() - started


def whole_parse(tool: Path, project: Path) -> float:
    with tempfile.TemporaryDirectory(dir=project) as target:
        return seconds(tool, project, target, "parse")


def after_edits(rabbet: Path, project: Path, model: Path, runs: int) -> list[float]:
    original, times = model.read_bytes(), []
    with tempfile.TemporaryDirectory(dir=project) as target:
        seconds(rabbet, project, target, "parse")
        try:
            for run in range(runs):
                model.write_bytes(original + f"\n-- edit {run}\n".encode())
                times.append(seconds(rabbet, project, target, "compile", "--select", model.stem))
                if f"-- edit {run}" not in next(Path(target, "compiled").rglob(model.name)).read_text():
                    raise SystemExit("the edit was not compiled")
        finally:
            model.write_bytes(original)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rabbet", type=Path)
    parser.add_argument("project", type=Path)
    parser.add_argument("--peer", type=Path, help="it runs once, in the middle of rabbet's runs")
    parser.add_argument("--edit", type=Path, help="a model's file, which is put back afterwards")
    parser.add_argument("--runs", type=int, default=6)
    options = parser.parse_args()
    rabbet, project = options.rabbet.absolute(), options.project.resolve()

    times = [whole_parse(rabbet, project) for _ in range(options.runs // 2)]
    peer = whole_parse(options.peer.absolute(), project) if options.peer else None
    ours = statistics.median(times + [whole_parse(rabbet, project) for _ in range(options.runs - len(times))])
    print(f"parse: {ours:.3f} s" + (f"; the peer {peer:.1f} s, {peer / ours:.0f} times as long" if peer else ""))
    if options.edit:
        edited = statistics.median(after_edits(rabbet, project, options.edit, options.runs))
        print(f"compile --select after an edit: {edited:.3f} s, {edited / ours:.2f} of a parse")


if __name__ == "__main__":
    main()
