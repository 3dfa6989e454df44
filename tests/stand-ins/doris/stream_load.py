"""Stream Load: a frontend that only redirects, and a backend that loads each label once.

The backend loses its first answer to a file that says `answer is lost`.
"""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import unquote

import pymysql  # type: ignore[import-untyped,unused-ignore]
from rules import LOCK, run_aside
from tables import written

ACCOUNT = "rabbet:password"
labels: set[str] = set()


class Frontend(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    backend_port = 0

    def do_PUT(self) -> None:
        file = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.headers["Authorization"] != "Basic " + base64.b64encode(ACCOUNT.encode()).decode():
            self.answer({"status": "FAILED", "msg": "Access denied"}, 401)
        elif self.headers["Expect"] != "100-continue":
            self.answer({"status": "FAILED", "msg": "There is no 100-continue header"})
        else:
            self.take(file.decode())

    def take(self, _file: str) -> None:
        self.answer({}, 307, Location=f"http://{ACCOUNT}@127.0.0.1:{self.backend_port}{self.path}?")

    def answer(self, answer: dict[str, Any], status: int = 200, **headers: str) -> None:
        body = json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """Says nothing."""


class Backend(Frontend):
    def take(self, file: str) -> None:
        if self.headers["label"] in labels:
            self.answer({"Status": "Label Already Exists", "ExistingJobStatus": "FINISHED"})
            return
        name = "`{}`.`{}`".format(*map(unquote, self.path.split("/")[2:4]))
        rows, truths = [json.loads(line) for line in file.split("\n")[:-1]], {"true": "1", "false": "0"}
        try:
            with LOCK:
                truths = truths if written(name).has_boolean else {}
                places = f"(`{'`, `'.join(rows[0])}`) values ({', '.join(['%s'] * len(rows[0]))})"
                run_aside(f"insert into {name} {places}", [[truths.get(it, it) for it in row.values()] for row in rows])
        except pymysql.Error as error:
            self.answer({"Status": "Fail", "Message": f"too many filtered rows: {error}", "ErrorURL": "http://be/log"})
            return
        labels.add(self.headers["label"])
        if "answer is lost" in file:
            self.close_connection = True
        else:
            self.answer({"Status": "Success", "Message": "OK", "NumberLoadedRows": len(rows)})


def serve(port: int) -> None:
    frontend, backend = ThreadingHTTPServer(("127.0.0.1", port), Frontend), ThreadingHTTPServer(("127.0.0.1", 0), Backend)
    Frontend.backend_port = backend.server_port
    for server in frontend, backend:
        threading.Thread(target=server.serve_forever, daemon=True).start()
