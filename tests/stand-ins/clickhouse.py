"""ClickHouse's HTTP interface, on the real engine as chDB embeds it: clickhouse.py PORT FOLDER.

It takes the user `default` with the password `secret`. The SQL reaches the engine as it was sent, but for an upload's
`input()`, which the embedded engine has no stream for, and a dictionary's password, which its one user lacks.
"""

import base64
import re
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from chdb.session import Session

AUTHORIZATION = "Basic " + base64.b64encode(b"default:secret").decode()
NOT_SETTINGS = {
    *("query", "query_id", "session_id", "session_timeout", "database", "default_format", "wait_end_of_query"),
    "client_protocol_version",
}
FORMAT = re.compile(r"\n ?FORMAT (\w+)$")
UPLOAD = re.compile(r"\binput\((?P<structure>'[^']*')\)(?P<rest>.*) format (?P<format>\w+)$", re.DOTALL)
KEPT_SESSIONS = 64

sessions: dict[str, Session] = {}
sessions_lock = threading.Lock()


def session_for(name: str) -> Session:
    with sessions_lock:
        session = sessions[name] = sessions.pop(name, None) or Session(sys.argv[2])
        if len(sessions) > KEPT_SESSIONS:
            del sessions[next(iter(sessions))]
    return session


def execute(parameters: dict[str, str], body: bytes) -> bytes:
    """A setting in the URL holds for its own request alone."""
    session = session_for(parameters.get("session_id", ""))
    settings = {name: value for name, value in parameters.items() if name not in NOT_SETTINGS}
    if settings != session.__dict__.setdefault("url_settings", {}):
        changes = [f"{name} = default" for name in session.url_settings.keys() - settings.keys()]
        session.query("set " + ", ".join(changes + [f"{name} = '{value}'" for name, value in settings.items()]))
        session.url_settings = settings
    session.query(f"use `{parameters.get('database', 'default')}`")
    if "query" not in parameters or not body:
        sql, *named = FORMAT.split(parameters.get("query") or body.decode())
        sql = re.sub(r"(?i)\bpassword '(secret)?'", lambda it: "password ''" if it[1] else "password 'wrong'", sql)
        return bytes(session.query(sql, named[0] if named else parameters.get("default_format", "TabSeparated")).bytes())
    with tempfile.NamedTemporaryFile() as upload:
        upload.write(body)
        upload.flush()
        session.query(UPLOAD.sub(rf"file('{upload.name}', \g<format>, \g<structure>)\g<rest>", parameters["query"]))
    return b""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.headers["Authorization"] != AUTHORIZATION:
            self.answer(403, b"Code: 516. DB::Exception: Authentication failed. (AUTHENTICATION_FAILED)")
            return
        try:
            self.answer(200, execute(dict(parse_qsl(urlsplit(self.path).query)), body))
        except RuntimeError as error:
            self.answer(500, str(error).encode())

    def answer(self, status: int, body: bytes) -> None:
        self.send_response(status)
        code = re.search(rb"Code: (\d+)", body) if status != 200 else None
        if code:
            self.send_header("X-ClickHouse-Exception-Code", code[1].decode())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    # The engine lives as long as one session does.
    keeper = Session(sys.argv[2])
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
