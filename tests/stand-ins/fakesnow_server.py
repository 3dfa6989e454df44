"""fakesnow behind Snowflake's session protocol: fakesnow_server.py PORT

fakesnow's own server answers in Arrow, where Snowflake answers this client in JSON. This one also supplies the
statements that fakesnow lacks, so that the product's SQL need not bend to it.
"""

import base64
import datetime
import io
import json
import os
import re
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from fakesnow.dialect import parse_one
from fakesnow.instance import FakeSnow
from fakesnow.rowtype import describe_as_rowtype
from fakesnow.statement_type import statement_type_id
from snowflake.connector.constants import EncryptionMetadata
from snowflake.connector.encryption_util import SnowflakeEncryptionUtil
from snowflake.connector.storage_client import SnowflakeFileEncryptionMaterial

Json = dict[str, Any]

PORT = int(sys.argv[1])
WAREHOUSE = FakeSnow()
STAGE = Path(tempfile.mkdtemp())
STAGE_KEY = base64.b64encode(os.urandom(16)).decode()
# DuckDB fails one of two changes to its catalog that overlap, where Snowflake queues them.
TURN = threading.Lock()
POLICIES: list[tuple[str, str]] = []
EPOCH = datetime.datetime(1970, 1, 1)
COPY = 0x3600
NAME = r'((?:"(?:[^"]|"")*"|[\w$.])+)'
CLOCK = {"YYYY": "%Y", "MM": "%m", "DD": "%d", "HH24": "%H", "MI": "%M", "SS": "%S", "FF6": "%f", "FF9": "%n"}


def encoded(value: Any) -> str | None:
    """A value as Snowflake's JSON results spell it."""
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, datetime.datetime):
        since = value.replace(tzinfo=None) - (value.utcoffset() or datetime.timedelta()) - EPOCH
        micros = since // datetime.timedelta(microseconds=1)
        return f"{Decimal(micros).scaleb(-6):.9f}" + (" 1440" if value.tzinfo else "")
    if isinstance(value, datetime.date):
        return str((value - EPOCH.date()).days)
    if isinstance(value, datetime.time):
        return encoded(datetime.datetime.combine(EPOCH, value))
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, bytes):
        return value.hex().upper()
    if isinstance(value, list | dict):
        return json.dumps(value, default=str)
    return None if value is None else str(value)


def stored(name: str) -> str:
    return name.replace('"', "").upper()


@dataclass
class Session:
    connection: Any
    parameters: Json
    temporary_tables: list[str] = field(default_factory=list)

    def engine(self, sql: str) -> Json:
        cursor = self.connection.cursor()
        cursor.execute(sql)
        table = cursor._arrow_table
        described = [
            (name, "JSON" if kind.endswith("[]") else kind, *rest) for name, kind, *rest in cursor._describe_last_sql()
        ]
        rows = [[encoded(value) for value in row] for row in zip(*(c.to_pylist() for c in table.columns), strict=True)]
        fields = describe_as_rowtype(described)
        # fakesnow takes a `timestamp_ltz` for a `timestamp_tz`. Snowflake sends it with no offset.
        for place, column in enumerate(fields):
            if re.search(rf"timestamp_ltz\) as {re.escape(column['name'])}\b", sql, flags=re.IGNORECASE):
                column["type"] = "timestamp_ltz"
                for row in rows:
                    row[place] = row[place] and str(row[place]).split()[0]
        return {
            "rowtype": fields,
            "rowset": rows,
            "total": len(rows),
            "statementTypeId": statement_type_id(parse_one(sql)),
        }

    def duckdb(self, sql: str) -> list[Any]:
        return list(self.connection._duck_conn.execute(sql).fetchall())

    def run(self, sql: str) -> Json:
        sql = re.sub(r"^(\s|/\*.*?\*/|--[^\n]*)*", "", sql, flags=re.DOTALL)
        supplied: dict[str, Callable[..., Json]] = {
            rf"create (?:or replace )?temporary table {NAME}(.*)": self.create_temporary,
            rf"alter table {NAME} swap with {NAME}": self.swap,
            rf"alter table {NAME} alter column {NAME} set data type (.*)": self.retype,
            rf"alter table {NAME} add row access policy {NAME} on .*": self.protect,
            r"select policy_name from table\(.*policy_references\(ref_entity_name => '(.*?)',.*": self.policies,
            rf"create or replace transient table {NAME} as (.*) as timestamp_ntz\(9\)\)(.*)": self.keep_nanoseconds,
            r"alter session set query_tag = (.*)": self.tag,
            r"alter session set timezone = '(.*)'": self.set_zone,
            r"show parameters like 'query_tag' in session": self.show_tag,
            rf"describe table {NAME}": self.describe,
            r"(merge into .*)": self.merge,
            r"put file://(\S+) @~/(\S+) .*": self.put,
            r"copy (into .*?)\nfrom \((select .*) from @~/(\S+)\)\nfile_format = \(type = parquet\).*": self.copy,
            r"remove @~/(\S+)": self.remove,
        }
        for pattern, supply in supplied.items():
            if match := re.fullmatch(pattern, sql, flags=re.DOTALL | re.IGNORECASE):
                return supply(*match.groups())
        return self.engine(self.with_known_functions(sql))

    def with_known_functions(self, sql: str) -> str:
        # fakesnow keeps no times of change, so a digest of the rows stands in for the last commit.
        def digest(call: re.Match[str]) -> str:
            return repr(str(self.duckdb(f"select count(*), sum(hash(t)) from {call[1]} as t")[0]))

        def formatted(call: re.Match[str]) -> str:
            pattern = re.sub("|".join(CLOCK), lambda part: CLOCK[part[0]], call[2])
            day = "" if "YYYY" in call[2] else "date '1970-01-01' + "
            return f"strftime({day}{call[1]}, '{pattern}')"

        sql = re.sub(r"system\$last_change_commit_time\('(.*?)'\)", digest, sql)
        sql = re.sub(rf"convert_timezone\('UTC', ({NAME}(\(\))?)\)", r"\1", sql)
        sql = re.sub(rf"to_varchar\({NAME}, 'S0\.0+EE'\)", r"printf('%+.16E', \1)", sql)
        sql = re.sub(rf"to_varchar\({NAME}, '((?:YYYY|HH24).*?)'\)", formatted, sql)
        sql = re.sub(rf"{NAME}\.information_schema\.tables\b", self.tables_and_views, sql)
        return sql.replace("BINARY(8388608)", "BINARY").replace("current_role()", "'SYSADMIN'")

    @staticmethod
    def tables_and_views(database: re.Match[str]) -> str:
        views = f"""select table_catalog, table_schema, table_name, 'VIEW' as table_type, 'NO' as is_dynamic
            from {database[1]}.information_schema.views"""
        return f"(select * from {database[0]} union all by name {views})"

    def create_temporary(self, name: str, rest: str) -> Json:
        self.temporary_tables.append(name)
        return self.run(f"create or replace table {name}{rest}")

    def swap(self, first: str, second: str) -> Json:
        # A policy goes with its table.
        other = {stored(first): stored(second), stored(second): stored(first)}
        POLICIES[:] = [(other.get(table, table), policy) for table, policy in POLICIES]
        aside = f"{first.rpartition('.')[0]}.swapping"
        self.engine(f"alter table {first} rename to swapping")
        self.engine(f"alter table {second} rename to {first.rpartition('.')[2]}")
        return self.engine(f"alter table {aside} rename to {second.rpartition('.')[2]}")

    def retype(self, table: str, column: str, new: str) -> Json:
        """Snowflake lengthens a string, and changes a number's precision. It refuses all else."""
        (old,) = (row[1] for row in self.describe(table)["rowset"] if row[0] == column.strip('"'))
        (name, *sizes), (new_name, *new_sizes) = (re.findall(r"\w+", it.upper()) for it in (old, new))
        grows = name == "VARCHAR" and list(map(int, new_sizes[:1])) >= list(map(int, sizes[:1]))
        if name != new_name or not (grows or (name == "NUMBER" and sizes[1:] == new_sizes[1:])):
            raise TypeError(f"SQL compilation error: cannot change column {column} from type {old} to {new}")
        return self.engine(f"alter table {table} alter column {column} set data type {new}")

    def keep_nanoseconds(self, table: str, before: str, after: str) -> Json:
        """fakesnow would cut the time to microseconds."""
        self.duckdb(f"create or replace table {stored(table)} as {before} as timestamp_ns){after.upper()}")
        return {}

    def protect(self, table: str, policy: str) -> Json:
        """The policy is only recorded, and hides no row."""
        POLICIES.append((stored(table), policy))
        return {}

    def policies(self, table: str) -> Json:
        rows = [[policy] for name, policy in POLICIES if name == stored(table)]
        return {"rowtype": [{"name": "POLICY_NAME", "type": "text"}], "rowset": rows}

    def set_zone(self, name: str) -> Json:
        self.parameters["TIMEZONE"] = name
        return {"parameters": [{"name": "TIMEZONE", "value": name}]}

    def tag(self, literal: str) -> Json:
        answer = self.engine(f"select {literal}")
        self.parameters["QUERY_TAG"] = answer["rowset"][0][0]
        return answer

    def show_tag(self) -> Json:
        return {"rowtype": [{"name": "value", "type": "text"}], "rowset": [[self.parameters.get("QUERY_TAG", "")]]}

    def describe(self, name: str) -> Json:
        try:
            self.engine(f"select 1 from {name} limit 0")
        except Exception as error:
            raise LookupError(f"Table '{name}' does not exist or not authorized.") from error
        return self.engine(f"describe table {name}")

    def merge(self, sql: str) -> Json:
        """fakesnow splits a merge into steps that lose rows with a null key. Its DuckDB has the whole statement."""
        translated = self.connection.cursor()._transform(parse_one(sql), None).sql(dialect="duckdb")
        return counted("number of rows inserted", self.duckdb(translated)[0][0])

    def put(self, file: str, folder: str) -> Json:
        return {
            "stageInfo": {"locationType": "GCS", "presignedUrl": f"http://127.0.0.1:{PORT}/{folder}{file}"},
            "encryptionMaterial": {"queryStageMasterKey": STAGE_KEY, "queryId": "put", "smkId": 1},
        }

    def copy(self, into: str, select: str, folder: str) -> Json:
        self.duckdb(f"create or replace temporary view staged_files as from '{STAGE / folder}/*.parquet'")
        select = re.sub(r"\$1:(c\d+)", r"\1", select)
        return counted(
            "rows_loaded", self.engine(f"insert {into} {select} from temp.main.staged_files")["rowset"][0][0]
        )

    def remove(self, folder: str) -> Json:
        for file in (STAGE / folder).iterdir():
            file.unlink()
        return {}

    def end(self) -> None:
        self.engine("rollback")
        for name in self.temporary_tables:
            self.engine(f"drop table if exists {name}")


def counted(name: str, rows: object) -> Json:
    return {"rowtype": [{"name": name, "type": "fixed"}], "rowset": [[str(rows)]], "statementTypeId": COPY}


SESSIONS: dict[str, Session] = {}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def body(self) -> bytes:
        return self.rfile.read(int(self.headers["Content-Length"]))

    def answer(self, envelope: Json) -> None:
        text = json.dumps(envelope).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    def do_POST(self) -> None:
        request = json.loads(self.body())
        try:
            with TURN:
                self.answer({"success": True, "data": self.serve(request)})
        except Exception as error:  # noqa: BLE001 (whatever fakesnow raises is the statement's failure)
            self.answer({"success": False, "code": "002003", "message": str(error), "data": {"sqlState": "42000"}})

    def serve(self, request: Json) -> Json:
        url = urlsplit(self.path)
        if url.path == "/session/v1/login-request":
            token, query = uuid.uuid4().hex, parse_qs(url.query)
            connection = WAREHOUSE.connect(query["databaseName"][0].upper(), query["schemaName"][0].upper())
            SESSIONS[token] = Session(connection, request["data"]["SESSION_PARAMETERS"])
            return {"token": token, "masterToken": token, "serverVersion": "fakesnow"}
        token = self.headers["Authorization"].split('"')[1]
        if url.path == "/session":
            SESSIONS.pop(token).end()
            return {}
        return SESSIONS[token].run(request["sqlText"]) | {"queryId": str(uuid.uuid4())}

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


ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever()
