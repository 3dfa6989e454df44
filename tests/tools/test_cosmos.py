import subprocess
import sys

import duckdb

DAG = """
# Airflow reads only the files that name it.
from cosmos import DbtDag, ExecutionConfig, InvocationMode, ProfileConfig, ProjectConfig, RenderConfig
from rabbet import find_binary

rabbet = {{"dbt_executable_path": find_binary(), "invocation_mode": InvocationMode.SUBPROCESS}}

dag = DbtDag(
    dag_id="bike_share",
    project_config=ProjectConfig({project!r}),
    profile_config=ProfileConfig("bike_share", "duckdb", profiles_yml_filepath={project!r} + "/profiles.yml"),
    render_config=RenderConfig(should_detach_multiple_parents_tests=True, **rabbet),
    execution_config=ExecutionConfig(**rabbet),
)

if __name__ == "__main__":
    print("TASKS", *sorted(dag.task_ids))
    print("STATE", dag.test().state)
"""


def test_a_dag_renders_and_runs_rabbet_even_beside_dbt_core(project, tmp_path, beside_dbt_core):
    # Each task runs in a copy of the project.
    profiles, database = project / "profiles.yml", project / "bike_share.duckdb"
    profiles.write_text(profiles.read_text().replace("bike_share.duckdb", str(database)))
    dag = tmp_path / "airflow/dags/bike_share.py"
    dag.parent.mkdir(parents=True)
    dag.write_text(DAG.format(project=str(project)))
    settings = {
        "AIRFLOW_HOME": str(dag.parents[1]),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__COSMOS__ENABLE_TELEMETRY": "false",
    }

    def python(*arguments):
        child = subprocess.run(
            [sys.executable, *arguments], env=beside_dbt_core | settings, capture_output=True, text=True, check=False
        )
        assert child.returncode == 0, child.stdout + child.stderr
        return child.stdout + child.stderr

    python("-m", "airflow", "db", "migrate")
    printed = python(str(dag))
    assert "STATE success" in printed, printed
    assert all(
        task in printed.split("TASKS")[1].splitlines()[0].split()
        for task in ["trips.run", "trips.test", "station_days_run"]
    )
    assert "(rabbet " in printed and "dbt-core ran" not in printed
    with duckdb.connect(database) as built:
        assert built.sql("select count(*) from station_days").fetchall()[0][0] > 0
