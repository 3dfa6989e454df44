"""bqemulator, with the parts of BigQuery that it lacks supplied here: bqemulator_server PORT JOURNAL

So the product's SQL need not bend to it. The journal gets a line for each job, and for each billed statement in one.
"""

import ast
import asyncio
import json
import re
import sys
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

import bqemulator.server
import dialect
from bqemulator.api.app import create_app
from bqemulator.config import Settings
from bqemulator.sql.rewriter import row_access_filter
from python_jobs import PythonJobs
from resources import CREATION, Json, Resources
from sqlglot import exp

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

PROJECT = r"/bigquery/v2/projects/([^/]+)"
TABLE = re.compile(rf"{PROJECT}/datasets/([^/]+)/tables/([^/]+)")
WILDCARD = re.compile(rf"({PROJECT}/datasets/([^/]+)/tables/)(.*)\*")
FAULT = re.compile(r"fail once with (\d+)")


def record(project: str, kind: str, text: str) -> None:
    with open(sys.argv[2], "a") as journal:
        print(json.dumps({"who": project, "kind": kind, "is_billed": kind == "statement", "text": text}), file=journal)


def failure(status: int, reason: str, message: str) -> tuple[int, Json]:
    return status, {"error": {"code": status, "message": message, "errors": [{"reason": reason, "message": message}]}}


class Shim:
    def __init__(self, context: Any) -> None:
        self.context = context
        self.emulator = create_app(context)
        self.resources = Resources(context)
        # The status with which a job's first poll is to fail.
        self.faults: dict[str, int] = {}
        self.turn = asyncio.Lock()
        self.python = PythonJobs(lambda text: record("python", "python", text))
        self.jobs: dict[str, Json] = {}
        self.result_cache: dict[tuple[str, str], object] = {}

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        # The emulator's catalog loses changes that overlap.
        async with self.turn:
            await self.answer(scope, receive, send)

    async def answer(self, scope: Message, receive: Receive, send: Send) -> None:
        is_python = scope["path"].startswith(("/v1/", "/upload/storage/", "/storage/", "/download/", "/oauth2/"))
        if not is_python and not scope["path"].startswith("/bigquery/"):
            await self.emulator(scope, receive, send)
            return
        body, has_more = b"", True
        while has_more:
            part = await receive()
            body, has_more = body + part["body"], part.get("more_body", False)
        status, answer = await (self.serve_python(scope, body) if is_python else self.serve(scope, json.loads(body or "{}")))
        await send({"type": "http.response.start", "status": status, "headers": [(b"content-type", b"application/json")]})
        await send({"type": "http.response.body", "body": json.dumps(answer).encode() if status != 204 else b""})

    async def serve_python(self, scope: Message, body: bytes) -> tuple[int, Json]:
        answer = self.python.answer(scope["method"], scope["path"], scope["query_string"].decode(), body)
        while self.python.statements:
            sql = self.python.statements.pop(0)
            path = f"/bigquery/v2/projects/{sql.split('`')[1]}/jobs"
            query = {"configuration": {"query": {"query": dialect.rewritten(sql), "useLegacySql": False}}}
            _, job = await self.forward({**scope, "method": "POST", "path": path, "query_string": b""}, query)
            if error := job.get("error") or job["status"].get("errorResult"):
                return failure(400, "invalid", str(error))
            self.resources.note(sql)
        return failure(404, "notFound", "Not found") if answer is None else (200, answer)

    async def serve(self, scope: Message, body: Json) -> tuple[int, Json]:
        path, name = scope["path"], scope["path"].rpartition("/")[2]
        if re.fullmatch(rf"{PROJECT}/datasets/hidden\w*/tables", path):
            return failure(403, "accessDenied", "Access Denied: Permission bigquery.tables.list denied on the dataset")
        if path.endswith(("/routines", ":getIamPolicy")):
            return 200, {}
        if "/queries/" in path and name in self.faults:
            return failure(self.faults.pop(name), "backendError", "Error encountered during execution. Retrying may solve the problem.")
        if "/jobs/" in path and name in self.jobs:
            return 200, self.jobs[name]
        if scope["method"] == "POST" and re.fullmatch(rf"{PROJECT}/jobs", path):
            return await self.start_job(scope, body)
        if results := re.fullmatch(rf"({PROJECT})/datasets/_results/tables/.*", path):
            _, result = await self.forward({**scope, "path": f"{results[1]}/queries/{name}"}, {})
            table = self.jobs[name]["configuration"]["query"]["destinationTable"]
            return 200, {"tableReference": table, "schema": result["schema"], "numRows": result["totalRows"]}
        if wildcard := WILDCARD.fullmatch(path):
            # BigQuery describes a wildcard table by its newest member.
            names = [it.table_id for it in self.context.catalog.list_tables(wildcard[2], wildcard[3])]
            scope["path"] = wildcard[1] + max((it for it in names if it.startswith(wildcard[4])), default="absent")
        if scope["method"] == "PATCH" and "schema" in body and (patched := TABLE.fullmatch(path)):
            self.resources.add_columns(patched.groups(), body["schema"]["fields"])
        status, answer = await self.forward(scope, body)
        if "tables" in answer:
            answer["tables"] = [self.resources.complete(table) for table in answer["tables"]]
        if "/queries/" in path and name in self.jobs:
            # The emulator counts written rows in the job, but not in its result.
            answer |= {key: it for key, it in self.jobs[name]["statistics"]["query"].items() if key == "numDmlAffectedRows"}
        return status, self.resources.complete(answer) if "tableReference" in answer else answer

    async def start_job(self, scope: Message, job: Json) -> tuple[int, Json]:
        configuration, project = job["configuration"], scope["path"].split("/")[-2]
        if copy := configuration.get("copy"):
            record(project, "job", json.dumps(copy))
            return await self.copy(scope, job)
        sql = configuration["query"]["query"]
        configuration["query"]["query"] = dialect.rewritten(sql)
        # The emulator has no such functions, so their definitions can only be compared.
        if found := re.search(r"(?is)create or replace (function\s.*language python.*?)\s+as\s*(r?'.*')", sql):
            clauses = re.sub(r"\s+", "", found[1].lower().replace('"', "'"))
            record("python", "python", f"{clauses} {ast.literal_eval(found[2]).strip()}")
            configuration["query"]["query"] = dialect.NOTHING
        if configuration.get("dryRun"):
            status, result = await self.forward({**scope, "path": scope["path"][:-4] + "queries"}, configuration["query"] | {"dryRun": True})
            is_script = sql.lstrip().startswith("declare")
            return status, result if status != 200 else {"statistics": {"query": {} if is_script else {"schema": result["schema"]}}}
        record(project, "job", json.dumps({"labels": configuration.get("labels"), "sql": sql}))
        # BigQuery answers a query from its cache while the text and the tables are the same.
        state = self.resources.state_of_tables(sql)
        if state is None or self.result_cache.get((project, sql)) != state:
            for statement in dialect.billed_statements(sql):
                record(project, "statement", statement)
        self.result_cache[project, sql] = state
        status, answer = await self.forward(scope, job)
        if status == 200 and not answer["status"].get("errorResult"):
            self.resources.note(sql)
            self.account_for(answer, sql)
        return status, answer

    def account_for(self, job: Json, sql: str) -> None:
        """Each statement that reads a table is billed BigQuery's least, 10 MiB."""
        statistics, name = job["statistics"].setdefault("query", {}), job["jobReference"]["jobId"]
        statistics |= {"totalBytesBilled": str(len(dialect.billed_statements(sql)) * 10 << 20), "totalSlotMs": "1"}
        if created := CREATION.search(sql):
            table = dict(zip(("projectId", "datasetId", "tableId"), created.groups()[2:5], strict=True))
            statistics["ddlTargetTable"] = job["configuration"]["query"]["destinationTable"] = table
        elif statistics.get("statementType") == "SELECT":
            table = {"projectId": job["jobReference"]["projectId"], "datasetId": "_results", "tableId": name}
            job["configuration"]["query"]["destinationTable"] = table
        if fault := FAULT.search(sql):
            self.faults[name] = int(fault[1])
        self.jobs[name] = job

    async def copy(self, scope: Message, job: Json) -> tuple[int, Json]:
        copy = job["configuration"]["copy"]
        if "$" not in copy["destinationTable"]["tableId"]:
            for source in copy["sourceTables"]:
                status, answer = await self.forward(scope, {"configuration": {"copy": copy | {"sourceTables": [source]}}})
                if status != 200:
                    return status, answer
                copy["writeDisposition"] = "WRITE_APPEND"
        else:
            self.resources.copy_partition(copy["sourceTables"][0], copy["destinationTable"])
        return 200, self.jobs.setdefault(job["jobReference"]["jobId"], job | {"status": {"state": "DONE"}})

    async def forward(self, scope: Message, body: Json) -> tuple[int, Json]:
        sent: list[Message] = []

        async def receive() -> Message:
            return {"type": "http.request", "body": json.dumps(body).encode()}

        async def send(message: Message) -> None:
            sent.append(message)

        headers = [pair for pair in scope["headers"] if pair[0] not in (b"content-length", b"accept-encoding")]
        await self.emulator({**scope, "headers": headers}, receive, send)
        return sent[0]["status"], json.loads(b"".join(it.get("body", b"") for it in sent) or "{}")


def written_tables(tree: Any, created: Callable[[Any], set[int]] = row_access_filter._collect_ddl_targets) -> set[int]:
    """The emulator would put a row access policy's filter on the table that `alter` names, as if that were read."""
    return created(tree) | {id(statement.this) for statement in tree.find_all(exp.Alter)}


row_access_filter._collect_ddl_targets = written_tables
bqemulator.server.create_app = Shim
bqemulator.server.run_forever(
    Settings(rest_port=int(sys.argv[1]), grpc_port=0, enable_format_extensions=False, log_level="error")
)
