"""The Statement Execution API, by which rabbet reaches a SQL warehouse."""

import base64
import datetime
import json
import uuid
from typing import Any

import pyarrow  # type: ignore[import-untyped,import-not-found,unused-ignore]
from definitions import need
from storage import Result
from workspace import CHUNK_ROWS, Workspace, as_table

STATEMENTS = "/api/2.0/sql/statements"

Json = dict[str, Any]


def cell(value: object) -> str | None:
    """As the service writes it, which cuts times to milliseconds."""
    match value:
        case None | str():
            return value
        case bool() | list() | dict():
            return json.dumps(value, default=str, separators=(",", ":"))
        case bytes():
            return base64.b64encode(value).decode()
        case datetime.datetime():
            return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return str(value)


def as_arrow(result: Result, rows: int) -> bytes:
    """The result's first rows as an Arrow stream, which keeps microseconds."""
    table, stream = as_table(result), pyarrow.BufferOutputStream()
    with pyarrow.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table.slice(0, rows), max_chunksize=CHUNK_ROWS)
    return bytes(stream.getvalue())


class StatementApi:
    def __init__(self, workspace: Workspace, port: int) -> None:
        self.workspace, self.port = workspace, port
        self.results: dict[str, tuple[str, list[list[str | None]]]] = {}

    def open_session(self, request: Json) -> Json:
        return {"session_id": self.workspace.open_session(request["catalog"], request.get("schema")).hex()}

    def execute(self, request: Json) -> Json:
        statement = str(uuid.uuid4())
        try:
            is_arrow = request["format"] == "ARROW_STREAM"
            need(not is_arrow or request["disposition"] != "INLINE", "ARROW_STREAM cannot be INLINE")
            result = self.workspace.run(bytes.fromhex(request["session_id"]), request["statement"])
        except Exception as error:  # noqa: BLE001 - each failure is the answer to its statement
            return {"statement_id": statement, "status": {"state": "FAILED", "error": {"message": str(error)}}}
        rows = [list(map(cell, row)) for row in result.rows[: request.get("row_limit")]]
        self.results[statement] = request["disposition"], rows
        columns = [{"name": column.name, "type_text": column.type.upper()} for column in result.columns]
        manifest = {
            "schema": {"columns": columns},
            "format": request["format"],
            "total_row_count": len(rows),
            "truncated": len(rows) < len(result.rows),
        }
        first = {"attachment": cell(as_arrow(result, len(rows)))} if is_arrow and rows else self.chunk(statement, 0)
        return {"statement_id": statement, "status": {"state": "SUCCEEDED"}, "manifest": manifest, "result": first}

    def rows(self, statement: str, index: int) -> list[list[str | None]]:
        return self.results[statement][1][index * CHUNK_ROWS : (index + 1) * CHUNK_ROWS]

    def chunk(self, statement: str, index: int) -> Json:
        rows, following = self.rows(statement, index), f"{STATEMENTS}/{statement}/result/chunks/{index + 1}"
        onward = {"next_chunk_internal_link": following} if self.rows(statement, index + 1) else {}
        if not rows:
            return {}
        if self.results[statement][0] == "INLINE":
            return {"data_array": rows, **onward}
        link = f"http://127.0.0.1:{self.port}/storage/{statement}/{index}"
        return {"external_links": [{"chunk_index": index, "external_link": link, **onward}]}
