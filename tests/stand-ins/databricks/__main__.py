"""A stand-in for a Databricks SQL warehouse: the Statement Execution API, over Sail.

Usage: python tests/stand-ins/databricks PORT DATA_FOLDER FOLDER_OF_SPARK_JARS
"""

import base64
import datetime
import json
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import pyarrow  # type: ignore[import-untyped,import-not-found,unused-ignore]
from catalog import Name
from definitions import need
from storage import Result
from warehouse import Views, Warehouse

TOKEN = "stand-in-token"
CHUNK_ROWS = 500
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
    table = result.arrow
    if table is None:
        columns = [[row[place] for row in result.rows] for place in range(len(result.columns))]
        table = pyarrow.table(columns, names=[column.name for column in result.columns])
    stream = pyarrow.BufferOutputStream()
    with pyarrow.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table.slice(0, rows), max_chunksize=CHUNK_ROWS)
    return bytes(stream.getvalue())


class Service(ThreadingHTTPServer):
    def __init__(self, port: int, warehouse: Warehouse) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.warehouse, self.turn = warehouse, threading.Lock()
        self.sessions: dict[str, tuple[Name, Views]] = {}
        self.results: dict[str, tuple[str, list[list[str | None]]]] = {}

    def open_session(self, request: Json) -> Json:
        session = str(uuid.uuid4())
        self.sessions[session] = (request["catalog"].lower(), request.get("schema", "default").lower()), {}
        return {"session_id": session}

    def execute(self, request: Json) -> Json:
        statement = str(uuid.uuid4())
        try:
            is_arrow, (schema, views) = request["format"] == "ARROW_STREAM", self.sessions[request["session_id"]]
            need(not is_arrow or request["disposition"] != "INLINE", "ARROW_STREAM cannot be INLINE")
            with self.turn:
                self.warehouse.storage.use(schema)
                result = self.warehouse.run(request["statement"], views)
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
        link = f"http://127.0.0.1:{self.server_port}/storage/{statement}/{index}"
        return {"external_links": [{"chunk_index": index, "external_link": link, **onward}]}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Service

    def route(self, body: bytes) -> object:
        service, path = self.server, self.path.partition("?")[0].split("/")[1:]
        if path[0] == "storage":
            return None if "Authorization" in self.headers else service.rows(path[1], int(path[2]))
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return None
        match self.command, path[2:]:
            case "POST", ["sql", "sessions"]:
                return service.open_session(json.loads(body))
            case "DELETE", ["sql", "sessions", session]:
                del service.sessions[session]
            case "POST", ["sql", "statements"]:
                return service.execute(json.loads(body))
            case "GET", ["sql", "statements", statement, "result", "chunks", index]:
                return service.chunk(statement, int(index))
            case "PUT", ["fs", "files", *parts]:
                file = service.warehouse.folder.joinpath(*parts)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(body)
            case "DELETE", ["fs", "files", *parts]:
                service.warehouse.folder.joinpath(*parts).unlink()
            case _:
                return None
        return {}

    def answer(self) -> None:
        answer = self.route(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        body = json.dumps({"message": "refused"} if answer is None else answer).encode()
        self.send_response(403 if answer is None else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *_: object) -> None:
        """Says nothing."""


if __name__ == "__main__":
    Service(int(sys.argv[1]), Warehouse(Path(sys.argv[2]), Path(sys.argv[3]))).serve_forever()
