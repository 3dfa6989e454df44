"""ClickHouse's HTTP interface, on the real engine as chDB embeds it: clickhouse.py PORT FOLDER.

It takes the user `default` with the password `secret`. The SQL reaches the engine as it was sent, but for an upload's
`input()`, which the embedded engine has no stream for, and a dictionary's password, which its one user lacks.

The cluster `solo` has this server as its one shard. With no Keeper, `on cluster` and `Replicated` are only recorded,
so that a delete is refused if another server could not run its subquery.
"""

import base64
import re
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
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
FAULT = re.compile(rb"fail once with (\d+) for \w+")
# The embedded engine cannot store a policy, so one is given here, on a table that a test makes.
SERVER = """<clickhouse><tcp_port>9000</tcp_port><remote_servers><solo><shard><replica>
<host>127.0.0.1</host><port>9000</port></replica></shard></solo></remote_servers>
<users_config>{}</users_config><profiles><default/></profiles><quotas><default/></quotas>
<users><default><password/><profile>default</profile><quota>default</quota><access_management>1</access_management>
<databases><filtered><raw><filter>id = 1</filter></raw></filtered></databases></default></users></clickhouse>"""
ON_CLUSTER = re.compile(r'(?i)\bon cluster [`"]solo[`"]')
REPLICATED = re.compile(r"\bReplicated(\w*MergeTree)(\('[^']*', '[^']*'\)|\(\))?")
TABLE = r"`(\w+)`\.`(\w+)`"
CONFIG = Path(sys.argv[2] + ".xml")
ENGINE = f"{sys.argv[2]}?config-file={CONFIG}"

sessions: dict[str, Session] = {}
sessions_lock = threading.Lock()
failed_once: set[bytes] = set()
# By the tables' UUIDs, which a rename keeps.
on_each_server: set[str] = set()
replicated: set[str] = set()


def session_for(name: str) -> Session:
    with sessions_lock:
        session = sessions[name] = sessions.pop(name, None) or Session(ENGINE)
        if len(sessions) > KEPT_SESSIONS:
            del sessions[next(iter(sessions))]
    return session


def run_on_cluster(session: Session, sql: str, answer_format: str) -> bytes:
    def facts(table: tuple[str, ...]) -> list[str]:
        asking = "select uuid, engine from system.tables where database = '{}' and name = '{}'".format(*table)
        return bytes(session.query(asking, "TabSeparated").bytes()).decode().split() or ["", ""]

    is_on_cluster, statement = bool(ON_CLUSTER.search(sql)), re.sub(r"(?s)/\*.*?\*/", "", sql).strip()
    if re.match(rf"(?i)delete from {TABLE}", statement):
        target, *read = map(facts, re.findall(f"(?i)from {TABLE}", statement))
        for uuid, engine in read:
            is_whole = engine == "Distributed" or (uuid in replicated and not is_on_cluster)
            if (is_on_cluster or target[0] in replicated) and not (is_whole and uuid in on_each_server):
                raise RuntimeError("Code: 60. DB::Exception: Another server lacks the rows of the subquery's table")
    answer = bytes(session.query(REPLICATED.sub(r"\1", ON_CLUSTER.sub("", sql)), answer_format).bytes())
    created = re.match(rf"(?is)create (?:or replace )?table {TABLE}(?:.*?\bas {TABLE}$)?", statement)
    if created and is_on_cluster:
        uuid = facts(created.groups()[:2])[0]
        on_each_server.add(uuid)
        if REPLICATED.search(sql) or (created[3] and facts(created.groups()[2:])[0] in replicated):
            replicated.add(uuid)
    return answer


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
        return run_on_cluster(session, sql, named[0] if named else parameters.get("default_format", "TabSeparated"))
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
        if (fault := FAULT.search(body)) and fault[0] not in failed_once:
            failed_once.add(fault[0])
            self.answer(int(fault[1]), b"")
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
    CONFIG.write_text(SERVER.format(CONFIG))
    # The engine lives as long as one session does.
    keeper = Session(ENGINE)
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
