import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A copy of the example, as the current folder."""
    folder = tmp_path / "bike_share"
    example = Path(__file__).parents[2] / "examples/bike_share"
    shutil.copytree(example, folder, ignore=shutil.ignore_patterns("target", "logs", "*.duckdb"))
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HOME", str(tmp_path))
    return folder


@pytest.fixture
def beside_dbt_core(tmp_path):
    """An environment in which dbt-core seems to be installed, and fails whoever runs it."""
    package, program = tmp_path / "decoy/dbt", tmp_path / "decoy/bin/dbt"
    (package / "cli").mkdir(parents=True)
    program.parent.mkdir()
    (package / "__init__.py").write_text("")
    (package / "cli/main.py").write_text(
        "class dbtRunner:\n    def invoke(*_, **__): raise SystemExit('dbt-core ran')\n"
    )
    program.write_text("#!/bin/sh\necho dbt-core ran\nexit 9\n")
    program.chmod(0o755)
    return os.environ | {"PYTHONPATH": str(package.parent), "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
