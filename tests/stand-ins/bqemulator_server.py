"""bqemulator, with the parts of BigQuery that it lacks supplied here: bqemulator_server.py PORT

So the product's SQL need not bend to it.
"""

import json
import re
import sys
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

import bqemulator.server
from bqemulator.api.app import create_app
from bqemulator.catalog.ddl_sync import _introspect_schema
from bqemulator.config import Settings
from bqemulator.sql.rewriter import row_access_filter
from sqlglot import exp

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

TABLE = r"(`[^`]*`\.`[^`]*`\.`[^`]*`)"
# Each form that the emulator lacks, and one that it has with the same result.
REWRITES = {
    r"^\s*/\*.*?\*/\s*": "",
    rf"^create or replace table {TABLE} copy {TABLE}$": r"create or replace table \1 as select * from \2",
    rf"^(create or replace table {TABLE} \(.*?\n\).*?) as (\(\n.*)": r"\1;\ninsert into \2 \3",
    r"array_agg\(distinct ([^\n]*) ignore nulls\)( from [^\n]*)": r"array_agg(distinct \1)\2 where \1 is not null",
    r" NUMERIC\b|(?<= as) numeric(?=\))": " NUMERIC(38, 9)",
    r"'''((?:\\.|[^'\n])*)'''": r"'\1'",
}
WILDCARD = re.compile(r"(/bigquery/v2/projects/([^/]+)/datasets/([^/]+)/tables/)(.*)\*")
WRITE = re.compile(r"(?:(?:insert|merge) into|delete from|update|(?:alter|truncate) table) `(.*?)`\.`(.*?)`\.`(.*?)`")


class Shim:
    def __init__(self, context: Any) -> None:
        self.context = context
        self.emulator = create_app(context)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if "/queries/" in scope["path"]:
            send = self.with_written_rows(scope["path"].split("/"), send)
        if scope["method"] == "GET" and (wildcard := WILDCARD.fullmatch(scope["path"])):
            # BigQuery describes a wildcard table by its newest member.
            names = [it.table_id for it in self.context.catalog.list_tables(wildcard[2], wildcard[3])]
            newest = max((name for name in names if name.startswith(wildcard[4])), default="absent")
            scope["path"] = wildcard[1] + newest
        if scope["method"] != "POST" or not re.fullmatch(r"/bigquery/v2/projects/[^/]+/jobs", scope["path"]):
            await self.emulator(scope, receive, send)
            return
        body, has_more = b"", True
        while has_more:
            part = await receive()
            body, has_more = body + part["body"], part.get("more_body", False)
        job = json.loads(body)
        query = job["configuration"]["query"]
        for pattern, replacement in REWRITES.items():
            query["query"] = re.sub(pattern, replacement, query["query"].strip(), flags=re.DOTALL)
        if altered := re.match(rf"alter table {TABLE} ", query["query"]):
            query["query"] = re.sub(r", (?=(add|drop) column )", f"; {altered[0]}", query["query"])
        parts: list[Message] = [{"type": "http.request", "body": json.dumps(job).encode()}]

        async def replay() -> Message:
            return parts.pop() if parts else await receive()

        async def answer(message: Message) -> None:
            if message["type"] == "http.response.start":
                self.note_writes(query["query"])
            await send(message)

        await self.emulator(scope, replay, answer)

    def with_written_rows(self, path: list[str], send: Send) -> Send:
        """The emulator counts written rows in the job, but not in its result."""
        job = self.context.catalog.get_job(path[-3], path[-1])
        written = job.statistics.get("query", {}).get("numDmlAffectedRows")

        async def answer(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [pair for pair in message["headers"] if pair[0] != b"content-length"]
            elif message["body"] and written is not None:
                message["body"] = json.dumps(json.loads(message["body"]) | {"numDmlAffectedRows": written}).encode()
            await send(message)

        return answer

    def note_writes(self, sql: str) -> None:
        """The emulator's resource of a table keeps the time and the columns that it was created with."""
        for name in WRITE.findall(sql):
            if table := self.context.catalog.get_table(*name):
                changes = {"last_modified_time": self.context.clock.now()}
                if sql.startswith("alter"):
                    changes["schema_"] = _introspect_schema(*name, self.context)
                self.context.catalog.update_table(table.model_copy(update=changes))


def written_tables(tree: Any, created: Callable[[Any], set[int]] = row_access_filter._collect_ddl_targets) -> set[int]:
    """The emulator would put a row access policy's filter on the table that `alter` names, as if that were read."""
    return created(tree) | {id(statement.this) for statement in tree.find_all(exp.Alter)}


row_access_filter._collect_ddl_targets = written_tables
bqemulator.server.create_app = Shim
bqemulator.server.run_forever(
    Settings(rest_port=int(sys.argv[1]), grpc_port=0, enable_format_extensions=False, log_level="error")
)
