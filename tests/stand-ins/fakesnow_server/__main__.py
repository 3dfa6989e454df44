"""fakesnow behind Snowflake's session protocol: fakesnow_server PORT JOURNAL

fakesnow's own server answers in Arrow, where Snowflake answers rabbet in JSON. This one also supplies the statements
that fakesnow lacks, so that the product's SQL need not bend to it. The journal gets a line for each sign-in and each
statement, as it was sent.
"""

import gzip
import io
import json
import re
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from catalog import Json, state_of_tables
from fakesnow.instance import FakeSnow
from session import STAGE, STAGE_KEY, Session, without_comments
from snowflake.connector.constants import EncryptionMetadata
from snowflake.connector.encryption_util import SnowflakeEncryptionUtil
from snowflake.connector.storage_client import SnowflakeFileEncryptionMaterial

WAREHOUSE = FakeSnow()
# DuckDB fails one of two changes to its catalog that overlap, where Snowflake queues them.
TURN = threading.Lock()
SESSIONS: dict[str, Session] = {}
FAULT = re.compile(r"fail once with (\d+)")
RESULT_CACHE: dict[tuple[str, str], object] = {}
FAILED_ONCE: set[tuple[str, str]] = set()
NEEDS_WAREHOUSE = re.compile(
    r"(?!select count\(\*\) from \S+$|.*\blimit 0\s*$)"
    r"((select|with|\().*\bfrom\b|insert|merge|delete|update|copy|create[a-z\s]* table\s.*\bas\b).*",
    re.DOTALL | re.IGNORECASE,
)


def record(user: str, kind: str, text: str = "") -> None:
    """Snowflake answers a query from its cache while the text and the tables are the same."""
    state = state_of_tables(without_comments(text))
    is_cached = state is not None and RESULT_CACHE.get((user, text)) == state
    RESULT_CACHE[user, text] = state
    is_billed = NEEDS_WAREHOUSE.fullmatch(without_comments(text)) is not None and not is_cached
    with open(sys.argv[2], "a") as journal:
        print(json.dumps({"who": user, "kind": kind, "is_billed": is_billed, "text": text}), file=journal)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def body(self) -> bytes:
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        return gzip.decompress(sent) if self.headers["Content-Encoding"] == "gzip" else sent

    def answer(self, envelope: Json, status: int = 200) -> None:
        text = json.dumps(envelope).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    def do_POST(self) -> None:
        request = json.loads(self.body() or "{}")
        try:
            with TURN:
                if status := self.scripted_fault(request.get("sqlText", "")):
                    self.answer({}, status)
                else:
                    self.answer({"success": True, "data": self.serve(request)})
        except Exception as error:  # noqa: BLE001 (whatever fakesnow raises is the statement's failure)
            code, state = getattr(error, "snowflake_code", ("002003", "42000"))
            failure = {"sqlState": state, "queryId": str(uuid.uuid4())}
            self.answer({"success": False, "code": code, "message": str(error), "data": failure})

    def token(self) -> str:
        return self.headers["Authorization"].split('"')[1]

    def scripted_fault(self, sql: str) -> int | None:
        """A statement can ask to be turned away once, as by a gateway."""
        asked = FAULT.search(sql)
        if not asked or (fault := (SESSIONS[self.token()].user, asked[1])) in FAILED_ONCE:
            return None
        FAILED_ONCE.add(fault)
        return int(asked[1])

    def serve(self, request: Json) -> Json:
        url = urlsplit(self.path)
        if url.path == "/session/v1/login-request":
            return sign_in(request["data"], {name: values[0].upper() for name, values in parse_qs(url.query).items()})
        if url.path == "/session":
            SESSIONS.pop(self.token()).end()
        if url.path != "/queries/v1/query-request":
            return {}
        session = SESSIONS[self.token()]
        record(session.user, "statement", request["sqlText"])
        result: Json = {"rowtype": [], "rowset": [], "parameters": []} | session.run(request["sqlText"])
        place = {f"final{name[0].upper()}{name[1:]}": value for name, value in session.place.items()}
        return result | place | {"queryId": str(uuid.uuid4()), "queryResultFormat": "json", "total": len(result["rowset"])}

    def do_PUT(self) -> None:
        """Stores a staged file, decrypted by Snowflake's own connector."""
        seal = json.loads(self.headers["x-goog-meta-encryptiondata"])
        key, iv = seal["WrappedContentKey"]["EncryptedKey"], seal["ContentEncryptionIV"]
        file = STAGE / self.path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("wb") as plain:
            metadata = EncryptionMetadata(key=key, iv=iv, matdesc=self.headers["x-goog-meta-matdesc"])
            material = SnowflakeFileEncryptionMaterial(STAGE_KEY, "put", 1)
            SnowflakeEncryptionUtil.decrypt_stream(metadata, material, io.BytesIO(self.body()), plain)
        self.answer({})

    def log_message(self, format: str, *args: object) -> None:
        pass


def sign_in(data: Json, asked: dict[str, str]) -> Json:
    place = {"roleName": asked.get("roleName", "SYSADMIN"), "warehouseName": asked.get("warehouse", "USUAL")}
    place |= {name: asked[name] for name in ("databaseName", "schemaName")}
    connection = WAREHOUSE.connect(place["databaseName"], place["schemaName"])
    token = uuid.uuid4().hex
    SESSIONS[token] = Session(connection, data["LOGIN_NAME"], data["SESSION_PARAMETERS"], dict(place))
    record(data["LOGIN_NAME"], "sign_in")
    parameters = [{"name": "TIMEZONE", "value": "UTC"}, {"name": "AUTOCOMMIT", "value": True}]
    tokens = {"token": token, "masterToken": token, "sessionId": len(SESSIONS)}
    return tokens | {"serverVersion": "fakesnow", "sessionInfo": place, "parameters": parameters}


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
