"""Cloud Storage, Dataproc and Vertex AI's notebooks, as far as a Python model needs them.

A model's code really runs, against an imitation of the few parts of PySpark and BigFrames that it uses.
"""

import builtins
import json
import re
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any
from urllib.parse import parse_qsl

Json = dict[str, Any]

TYPES = "type.googleapis.com/google.cloud"
# Each tool picks these for itself.
OWN_FIELDS = {"displayName", "reference", "requestId"}


def quoted(name: str) -> str:
    return ".".join(f"`{part}`" for part in name.split("."))


def essence(value: object) -> object:
    if isinstance(value, dict):
        return {name: essence(it) for name, it in sorted(value.items()) if it and name not in OWN_FIELDS}
    return value


@dataclass
class Frame:
    """Of either library. It serves as its own writer, and adds the statement that a write comes to."""

    statements: list[str]
    select: str
    settings: dict[str, str] = field(default_factory=dict)
    sparkSession = _session = SimpleNamespace(close=lambda: None)

    def filter(self, condition: str) -> "Frame":
        return Frame(self.statements, f"select * from ({self.select}) where {condition}")

    query = filter

    @property
    def write(self) -> "Frame":
        return self

    def options(self, **settings: str) -> "Frame":
        return Frame(self.statements, self.select, self.settings | settings)

    def option(self, name: str, value: str) -> "Frame":
        return self.options(**{name: value})

    def mode(self, mode: str) -> "Frame":
        return self.options(mode=mode)

    def format(self, kind: str) -> "Frame":
        return self.options(format=kind)

    def save(self, name: str) -> None:
        assert (self.settings["mode"], self.settings["format"]) == ("overwrite", "bigquery")
        layout = f"partition by {self.settings['partitionField']}\n" if "partitionField" in self.settings else ""
        assert not layout or self.settings["writeMethod"] == "indirect"
        self.statements.append(f"create or replace table {quoted(name)}\n{layout} as (\n{self.select}\n)")

    def to_gbq(self, name: str, if_exists: str) -> None:
        assert if_exists == "replace"
        self.options(mode="overwrite", format="bigquery").save(name)


def run(code: str) -> list[str]:
    """Gives the statements that leave what the code wrote."""
    statements: list[str] = []

    def load(name: str) -> Frame:
        return Frame(statements, f"select * from {quoted(name)}")

    spark = SimpleNamespace(conf=SimpleNamespace(set=lambda *_: None), read=SimpleNamespace(format=lambda _: SimpleNamespace(load=load)))
    builder = SimpleNamespace(appName=lambda _: SimpleNamespace(getOrCreate=lambda: spark))
    sql = SimpleNamespace(SparkSession=SimpleNamespace(builder=builder), dataframe=SimpleNamespace(DataFrame=Frame))
    options = SimpleNamespace(compute=SimpleNamespace(extra_query_labels={}), bigquery=SimpleNamespace())
    bpd = SimpleNamespace(options=options, read_gbq=load, get_global_session=lambda: Frame._session)
    modules = {"pyspark": SimpleNamespace(sql=sql), "pyspark.sql": sql, "bigframes.pandas": SimpleNamespace(pandas=bpd)}

    def imported(name: str, *rest: Any) -> object:
        if name in ("pyspark.pandas", "databricks.koalas"):
            raise ImportError(name)
        return modules.get(name) or __import__(name, *rest)

    exec(code, {"__builtins__": vars(builtins) | {"__import__": imported}, "__name__": "job"})  # noqa: S102 (running the model is the point)
    return statements


class PythonJobs:
    def __init__(self, note: Callable[[str], None]) -> None:
        self.note = note
        self.files: dict[str, str] = {}
        self.resources: dict[str, Json] = {}
        # For the caller to run before it answers.
        self.statements: list[str] = []

    def answer(self, verb: str, path: str, query: str, body: bytes) -> Json | None:
        given = dict(parse_qsl(query))
        if bucket := re.fullmatch(r"/upload/storage/v1/b/([^/]+)/o", path):
            name, text = given.get("name", ""), body.decode()
            if given["uploadType"] == "multipart":
                about, text = (part.partition("\r\n\r\n")[2].removesuffix("\r\n") for part in text.split(text.split()[0])[1:3])
                name = json.loads(about)["name"]
            self.files[f"gs://{bucket[1]}/{name}"] = text
            return {"name": name, "bucket": bucket[1]}
        if stored := re.fullmatch(r"(?:/download)?/storage/v1/b/([^/]+)(?:/o/(.*))?", path):
            return dict(json.loads(self.files[f"gs://{stored[1]}/{stored[2]}"])) if stored[2] else {"name": stored[1]}
        if path == "/oauth2/v2/userinfo":
            return {"email": "ann@example.com"}
        name = path.removeprefix("/v1/")
        if verb == "GET":
            templates = {"notebookRuntimeTemplates": [{"name": f"{name}/7"}]}
            return templates if name.endswith("/notebookRuntimeTemplates") else self.resources.get(name)
        request = json.loads(body)
        self.note(f"{name.partition(':')[0]} {json.dumps(essence(request))}")
        return self.start(name, request, given)

    def start(self, name: str, request: Json, given: dict[str, str]) -> Json:
        if name.endswith("/batches"):
            failure = self.execute(self.files[request["pysparkBatch"]["mainPythonFileUri"]])
            batch = {"state": "FAILED" if failure else "SUCCEEDED", "stateMessage": failure}
            return self.operation(f"{name}/{given['batchId']}", batch, "dataproc.v1.Batch", failure)
        if "/jobs:" in name:
            failure = self.execute(self.files[request["job"]["pysparkJob"]["mainPythonFileUri"]])
            job = {"status": {"state": "ERROR" if failure else "DONE", "details": failure}}
            id = request["job"].get("reference", {}).get("jobId")
            operation = self.operation(f"{name.partition(':')[0]}/{id}", job, "dataproc.v1.Job", failure)
            return operation if name.endswith("AsOperation") else job
        source, id = request["gcsNotebookSource"]["uri"], len(self.resources)
        failure = self.execute("".join(json.loads(self.files[source])["cells"][0]["source"]))
        ran = {"cells": [{"outputs": [{"traceback": failure.splitlines()}]}]}
        self.files[f"{request['gcsOutputUri']}/{id}/{source.rpartition('/')[2]}"] = json.dumps(ran)
        self.resources[f"{name}/{id}"] = {"name": f"{name}/{id}", "jobState": f"JOB_STATE_{'FAILED' if failure else 'SUCCEEDED'}"}
        return {"name": f"{name}/{id}/operations/1"}

    def operation(self, name: str, resource: Json, kind: str, failure: str) -> Json:
        self.resources[name] = resource
        ending = {"error": {"code": 10, "message": failure}} if failure else {"response": {"@type": f"{TYPES}.{kind}"}}
        return {"name": f"{name}/operations/1", "done": True} | ending

    def execute(self, code: str) -> str:
        try:
            self.statements += run(code)
        except Exception:  # noqa: BLE001 (whatever the model raises is the job's failure)
            return traceback.format_exc()
        return ""
