"""Puts one slip at a time into a project's models, and holds `validate` to what a real build then does.

python benchmarks/seeded_faults.py RABBET PROJECT --target NAME --reset COMMAND [--count N] [-- FLAGS OF validate]

The project's files are changed and put back, and it is built. COMMAND must put its database back as it was.
"""

import argparse
import json
import random
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

KEYWORDS = "all and any as by else exists filter from in join not on or over select then using values when where"


class Slip(NamedTuple):
    kind: str
    pattern: str
    replacement: str


SLIPS = [
    Slip("column", r"(?<!as )\b([a-z]+_[a-z_]*(?:id|at|name|date|cents))\b(?!\.)", r"\1x"),
    Slip("function", rf"\b(?!(?:{KEYWORDS.replace(' ', '|')})\b)([a-z_]+)\(", r"\1x("),
    Slip("type", r"(?<!as )\b((?:\w+\.)?[a-z_]+_(?:at|date))\b(?!\.)", r"abs(\1)"),
    Slip("type", r"(::|\bas )(date|integer|int|timestamp|numeric|text|varchar|boolean)\b", r"\1\2x"),
    Slip("renamed", r"\bas ([a-z]+_[a-z_]+)\b(?=\s*(?:,|from\b))", r"as \1_new"),
    Slip("syntax", r"[,()]", ""),
    Slip("syntax", r"\b(fro|wher|selec|joi|grou|the)[metnp]\b", r"\1"),
]
NOT_SQL = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}|--[^\n]*|/\*.*?\*/|'[^']*'", re.DOTALL)


class Model(NamedTuple):
    name: str
    file: Path


class Project(NamedTuple):
    rabbet: Path
    folder: Path
    target: str
    reset: str

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [str(self.rabbet), *arguments, "--target", self.target]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def models(self) -> list[Model]:
        self.run("parse").check_returncode()
        manifest = json.loads((self.folder / "target/manifest.json").read_text())
        found = []
        for node in manifest["nodes"].values():
            is_own = node["package_name"] == manifest["metadata"]["project_name"]
            root = self.folder if is_own else self.folder / "dbt_packages" / node["package_name"]
            if node["resource_type"] == "model" and node["language"] == "sql":
                found.append(Model(node["name"], root / node["original_file_path"]))
        return sorted(found)

    def results(self, *arguments: str) -> list[tuple[str, str | None]]:
        self.run(*arguments, "--indirect-selection", "cautious")
        results = json.loads((self.folder / "target/run_results.json").read_text())["results"]
        return [(result["status"], result["message"]) for result in results]

    def build_errors(self, selection: str) -> list[str]:
        results = self.results("build", "--select", selection, "--exclude-resource-type", "unit_test")
        # A test that fails hides the errors of the models after it.
        if any(status == "fail" for status, _ in results):
            results += self.results("run", "--select", selection)
        subprocess.run(self.reset, shell=True, cwd=self.folder, check=True)
        # An ephemeral model's error is the message of the children that are skipped for it.
        return [message for status, message in results if status in ("error", "skipped") and message]


def slipped(code: str, slip: Slip, dice: random.Random) -> str | None:
    sql = NOT_SQL.sub(lambda found: " " * len(found[0]), code)
    places = list(re.finditer(slip.pattern, sql))
    if not places:
        return None
    place = dice.choice(places)
    return code[: place.start()] + place.expand(slip.replacement) + code[place.end() :]


def judge(project: Project, model: Model, flags: list[str]) -> tuple[str, str]:
    validation = project.run("validate", *flags)
    errors = project.build_errors(f"@{model.name}")
    if validation.returncode:
        return ("found", "") if errors else ("false alarm", validation.stdout.partition(" Error in ")[2][:500])
    if not errors:
        return "harmless", ""
    failed = re.search(r" in \w+ (\w+)", errors[0])
    is_listed = any(f" {name}:" in validation.stdout for name in (model.name, failed and failed[1]))
    return ("listed as not checked", "") if is_listed else ("missed", errors[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rabbet", type=Path)
    parser.add_argument("project", type=Path)
    parser.add_argument("--target", required=True)
    parser.add_argument("--reset", required=True)
    parser.add_argument("--count", type=int, default=200, help="how many of the slips must fail a build")
    parser.add_argument("--seed", type=int, default=0)
    arguments, flags = parser.parse_known_args()
    flags = [flag for flag in flags if flag != "--"]
    project = Project(arguments.rabbet.resolve(), arguments.project, arguments.target, arguments.reset)
    subprocess.run(project.reset, shell=True, cwd=project.folder, check=True)
    clean = project.run("validate", *flags)
    if clean.returncode or project.build_errors("@resource_type:model"):
        raise SystemExit(f"The project must validate and build as it is.\n{clean.stdout}")

    models, dice = project.models(), random.Random(arguments.seed)
    verdicts: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    while kinds.total() < arguments.count:
        model, slip = dice.choice(models), dice.choice(SLIPS)
        code = model.file.read_text()
        if (changed := slipped(code, slip, dice)) is None:
            continue
        try:
            model.file.write_text(changed)
            verdict, detail = judge(project, model, flags)
        finally:
            model.file.write_text(code)
        verdicts[verdict] += 1
        kinds[slip.kind] += verdict not in ("harmless", "false alarm")
        if detail:
            print(f"{verdict}: a slip of the kind {slip.kind} in {model.name}\n{detail}")
    print(dict(verdicts), dict(kinds))
    return int(bool(verdicts["missed"] or verdicts["false alarm"]))


if __name__ == "__main__":
    raise SystemExit(main())
