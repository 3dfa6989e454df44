import json
import os
import shutil
import subprocess
from pathlib import Path

import elementary
from rabbet import dbtRunner, find_binary

CHECKS = """
models:
  - name: stg_trips
    data_tests: [elementary.schema_changes, elementary.volume_anomalies]
"""


def test_the_package_builds_and_edr_reports(project, tmp_path):
    own = Path(elementary.__file__).parent / "monitor/dbt_project"
    for folder in (project, own):
        shutil.copytree(os.environ["ELEMENTARY_PACKAGES"], folder / "dbt_packages", dirs_exist_ok=True)
    (project / "packages.yml").write_text("packages: [{package: elementary-data/elementary, version: '>=0.25.0'}]")
    (project / "models/staging/checks.yml").write_text(CHECKS)
    with (project / "dbt_project.yml").open("a") as settings:
        settings.write(
            "  elementary: {+schema: elementary}\nflags: {require_explicit_package_overrides_for_builtin_materializations: false}\n"
        )
    output = {"type": "duckdb", "path": str(project / "bike_share.duckdb"), "schema": "main_elementary"}
    with (project / "profiles.yml").open("a") as profiles:
        profiles.write(f"elementary: {json.dumps({'target': 'dev', 'outputs': {'dev': output}})}\n")
    assert dbtRunner().invoke(["run"], select="elementary", threads=1).success
    built = dbtRunner().invoke(["build"], exclude="elementary", threads=1)
    assert built.success

    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/dbt").symlink_to(find_binary())
    (tmp_path / ".edr").mkdir()
    (tmp_path / ".edr/config.yml").write_text(
        "anonymous_usage_tracking: false\nrun_dbt_deps_if_needed: false\ndisable_elementary_version_check: true"
    )
    environment = os.environ | {
        "PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "DBT_RUNNER_METHOD": "subprocess",
    }
    command = ["edr", "report", "--profiles-dir", str(project), "--open-browser", "false"]
    edr = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert edr.returncode == 0, edr.stdout + edr.stderr

    report = json.loads((project / "edr_target/elementary_output.json").read_text())
    assert "model.bike_share.trips" in report["models"]
    reported = {it["metadata"]["test_unique_id"] for results in report["test_results"].values() for it in results}
    assert reported == {result.unique_id for result in built.result if result.node.resource_type == "test"}
