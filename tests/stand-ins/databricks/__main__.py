"""A stand-in for a Databricks workspace, over Sail.

Usage: python tests/stand-ins/databricks PORT DATA_FOLDER FOLDER_OF_SPARK_JARS JOURNAL
"""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

from python_api import PythonApi
from statement_api import StatementApi
from thrift_api import Operation, ThriftApi
from warehouse import Warehouse
from workspace import Workspace

TOKEN = "stand-in-token"
# What comes after it names the sender's schema.
FAULT = re.compile(rb"fail once with (\d+) for \w+")


class Service(ThreadingHTTPServer):
    def __init__(self, port: int, workspace: Workspace) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.workspace, self.api = workspace, StatementApi(workspace, port)
        self.python = PythonApi(workspace)
        self.operations: dict[bytes, Operation] = {}
        self.failed_once: set[bytes] = set()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Service

    def route(self, body: bytes) -> object:
        api, workspace, path = self.server.api, self.server.workspace, self.path.partition("?")[0].split("/")[1:]
        if path[0] == "storage":
            return None if "Authorization" in self.headers else api.rows(path[1], int(path[2]))
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return None
        if path[0] == "sql" and self.headers["Content-Type"] == "application/x-thrift":
            return ThriftApi(workspace, self.server.operations, self.path).answer(body)
        match self.command, path[2:]:
            case "POST", ["sql", "sessions"]:
                return api.open_session(json.loads(body))
            case "DELETE", ["sql", "sessions", session]:
                del workspace.sessions[bytes.fromhex(session)]
            case "POST", ["sql", "statements"]:
                return api.execute(json.loads(body))
            case "GET", ["sql", "statements", statement, "result", "chunks", index]:
                return api.chunk(statement, int(index))
            case "PUT", ["fs", "files", *parts]:
                file = workspace.warehouse.folder.joinpath(*parts)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(body)
            case "DELETE", ["fs", "files", *parts]:
                workspace.warehouse.folder.joinpath(*parts).unlink()
            case _:
                given = json.loads(body or "{}") | dict(parse_qsl(self.path.partition("?")[2]))
                return self.server.python.answer(self.command, "/".join(path[1:]), given)
        return {}

    def answer(self) -> None:
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer: object = {"message": "refused"}
        if (fault := FAULT.search(sent)) and fault[0] not in self.server.failed_once:
            self.server.failed_once.add(fault[0])
            status = int(fault[1])
        elif (routed := self.route(sent)) is None:
            status = 403
        else:
            status, answer = 200, routed
        body = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *_: object) -> None:
        """Says nothing."""


if __name__ == "__main__":
    folder, jars, journal = map(Path, sys.argv[2:])
    Service(int(sys.argv[1]), Workspace(Warehouse(folder, jars), journal)).serve_forever()
