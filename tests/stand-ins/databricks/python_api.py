"""The APIs that run Python: clusters, commands, notebooks and jobs. The code really runs, with PySpark on Sail."""

import base64
import json
import os
import traceback
from types import SimpleNamespace
from typing import Any

from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.readwriter import DataFrameWriter
from warehouse import Session
from workspace import Workspace

Json = dict[str, Any]

# Each tool picks these for itself.
OWN_FIELDS = {"command", "content", "run_name", "idempotency_token", "job_id"}


def essence(value: object) -> object:
    """Less what is empty, which a client may send or leave out."""
    if isinstance(value, dict):
        return {name: essence(it) for name, it in sorted(value.items()) if it and name not in OWN_FIELDS}
    return [essence(it) for it in value] if isinstance(value, list) else value


class PythonApi:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.started_clusters: set[str] = set()
        self.notebooks: dict[str, str] = {}
        self.jobs: list[Json] = []
        # For each command or run, its traceback if it failed.
        self.failures: list[str | None] = [None]

    def answer(self, verb: str, path: str, given: Json) -> Json | None:
        if verb != "GET":
            self.note(f"{verb} {'permissions' if 'permissions' in path else path} {json.dumps(essence(given))}")
        match path.partition("/")[2].split("/"):
            case ["preview", "scim", "v2", "Me"]:
                return {"userName": "ann@example.com"}
            case ["clusters", "get"]:
                return {"state": "RUNNING" if given["cluster_id"] in self.started_clusters else "TERMINATED"}
            case ["clusters", "start"]:
                self.started_clusters.add(given["cluster_id"])
            case ["contexts", "create" | "status"]:
                return {"id": "context", "status": "Running"}
            case ["commands", "execute"]:
                return {"id": str(self.execute(given["command"]))}
            case ["commands", "status"]:
                cause = self.failures[int(given["commandId"])]
                return {"status": "Finished", "results": {"resultType": "error" if cause else "text", "cause": cause}}
            case ["workspace", "import"]:
                self.notebooks[given["path"]] = base64.b64decode(given["content"]).decode()
            case ["workspace", "get-status"]:
                return {"object_id": 1 + list(self.notebooks).index(given["path"])}
            case ["jobs", "list"]:
                return {"jobs": [{"job_id": id} for id, job in enumerate(self.jobs, 1) if job["name"] == given["name"]]}
            case ["jobs", "create"]:
                self.jobs.append(given)
                return {"job_id": len(self.jobs)}
            case ["jobs", "reset"]:
                self.jobs[given["job_id"] - 1] = given["new_settings"]
            case ["jobs", "run-now"]:
                return self.run_job(self.jobs[given["job_id"] - 1])
            case ["jobs", "runs", "submit"]:
                return self.run_job(given)
            case ["jobs", "runs", "get"]:
                run = int(given["run_id"])
                life, result = ("INTERNAL_ERROR", "FAILED") if self.failures[run] else ("TERMINATED", "SUCCESS")
                task = {"run_id": run, "task_key": "inner_notebook", "state": {"life_cycle_state": life, "result_state": result}}
                return task | {"job_id": 1000, "tasks": [task]}
            case ["jobs", "runs", "get-output"]:
                return {"error": "failed", "error_trace": self.failures[int(given["run_id"])]}
            case ["libraries", "cluster-status"] | ["contexts", "destroy"] | ["workspace", "mkdirs"] | ["permissions", _, _]:
                pass
            case _:
                return None
        return {}

    def note(self, text: str) -> None:
        self.workspace.record(Session(("", "python")), "python", text)

    def run_job(self, settings: Json) -> Json:
        return {"run_id": self.execute(self.notebooks[settings["tasks"][0]["notebook_task"]["notebook_path"]])}

    def execute(self, code: str) -> int:
        warehouse, session = self.workspace.warehouse, Session(("main", "default"))
        spark = warehouse.storage.spark

        def save(writer: Any, name: str) -> None:
            plan = writer._write
            assert plan.mode == "overwrite" and plan.options["overwriteSchema"] == "true"
            DataFrame(writer._df, spark).createOrReplaceTempView("python_rows")
            partitions = f"partitioned by ({', '.join(plan.partitioning_cols)})" if plan.partitioning_cols else ""
            warehouse.run(f"create or replace table {name} using {plan.source} {partitions} as select * from python_rows", session)

        DataFrameWriter.saveAsTable = save
        # pandas-on-Spark uses the default session.
        os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
        spark._set_default_and_active_session(spark)
        imitation = SimpleNamespace(
            table=lambda name: spark.sql(warehouse.for_sail(f"select * from {name}", {})), createDataFrame=spark.createDataFrame
        )
        names = {"spark": imitation, "dbutils": SimpleNamespace(library=SimpleNamespace(restartPython=lambda: None))}
        try:
            with self.workspace.turn:
                for cell in code.split("# COMMAND ----------"):
                    if cell.startswith("%pip"):
                        self.note(cell.strip())
                    else:
                        exec(cell, names)  # noqa: S102 (running the model is the point)
            self.failures.append(None)
        except Exception:  # noqa: BLE001 (whatever the model raises is the job's failure)
            self.failures.append(f"\x1b[31m{traceback.format_exc()}")
        return len(self.failures) - 1
