"""A stand-in for Doris in front of MariaDB: doris.py PORT MARIADB_PORT LOG.

It passes MySQL's protocol through, and turns Doris's own statements into MariaDB's. What it acts out is a Unique Key
table's upsert, the replacement of a table, and the overwriting of a table or of a named range. It proves nothing of
Doris's types or functions. Each statement goes to LOG as it came, for scripts/check-doris-grammar.
"""

import contextlib
import re
import socket
import socketserver
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

QUERY = b"\x03"
NAME = r"`(?:[^`]|``)+`"
TABLE = rf"{NAME}\.{NAME}"
RANGE = re.compile(rf"({NAME}) values \[\(('[^']*')\), \(('[^']*')\)\)")
QUOTED = r"'(?:[^'\\]|\\.|'')*'"
TYPES = [
    (r"as (string|text|varchar\(65533\))\)", "as char)"),
    (r"as (bigint|boolean)\)", "as signed)"),
    (r" (string|varchar\(65533\))(?=[,\n])", " text"),
]


@dataclass
class Table:
    key: list[str] = field(default_factory=list)
    range_column: str = ""
    ranges: dict[str, tuple[str, str]] = field(default_factory=dict)
    version: int = 0
    has_boolean: bool = False


Translation = Callable[[re.Match[str]], str]
tables: dict[str, Table] = {}
rules: list[tuple[re.Pattern[str], Translation]] = []
lock = threading.Lock()
writes = iter(range(1, sys.maxsize))


def rule(pattern: str) -> Callable[[Translation], Translation]:
    def register(translate: Translation) -> Translation:
        rules.append((re.compile(pattern, re.DOTALL), translate))
        return translate

    return register


def beside(table: str, name: str) -> str:
    return f"{re.findall(NAME, table)[0]}.{name}"


def named(schema: str, name: str) -> Table:
    return tables.get(f"`{schema}`.`{name}`".replace("\\'", "'"), Table())


@rule(rf"create table ({TABLE}) like ({TABLE})")
def create_like(found: re.Match[str]) -> str:
    tables[found[1]] = replace(tables.get(found[2], Table()), version=next(writes))
    return found[0]


@rule(rf"create table ({TABLE})( \(.*?\)(?=\n(?!\))))?(.*?distributed by [^\n]*\s*(?:properties \([^\n]*\))?)(.*)")
def create(found: re.Match[str]) -> str:
    name, columns, storage, query = found.groups("")
    table = tables[name] = Table(version=next(writes), has_boolean=" boolean" in columns)
    table.key = re.findall(NAME, "".join(re.findall(r"unique key \([^\n]*", storage)))
    table.range_column = "".join(re.findall(rf"partition by range \(({NAME})\)", storage))
    table.ranges = {name: (start, end) for name, start, end in RANGE.findall(storage)}
    return f"create table {name}{columns}{query}"


@rule(rf"insert into ({TABLE}) (\([^\n]*\))\s*(select .*|values.*)")
def insert(found: re.Match[str]) -> str:
    name, _, rows = found.groups()
    table = tables.setdefault(name, Table())
    table.version = next(writes)
    if not table.key:
        return re.sub("'(true|false)'", r"\1", found[0]) if table.has_boolean else found[0]
    same = " and ".join(f"{name}.{column} <=> incoming.{column}" for column in table.key)
    return f"delete from {name} where exists (select 1 from ({rows}) as incoming where {same}); {found[0]}"


@rule(rf"delete from ({TABLE}) .*")
def delete(found: re.Match[str]) -> str:
    tables[found[1]].version = next(writes)
    return found[0]


@rule(rf"insert overwrite table ({TABLE})(?: partition \(({NAME})\))? (.*)")
def overwrite(found: re.Match[str]) -> str:
    name, partition, rest = found.groups()
    table = tables[name]
    table.version = next(writes)
    within = "{0} >= {1} and {0} < {2}".format(table.range_column, *table.ranges[partition]) if partition else "true"
    return f"delete from {name} where {within}; insert into {name} {rest}"


@rule(rf"alter table ({TABLE}) add partition if not exists (.*)")
def add_partition(found: re.Match[str]) -> str:
    tables[found[1]].ranges.update({name: (start, end) for name, start, end in RANGE.findall(found[2])})
    return "do 0"


@rule(rf"alter table ({TABLE}) replace with table ({NAME}) properties \('swap' = 'false'\)")
def replace_table(found: re.Match[str]) -> str:
    name, fresh = found[1], beside(found[1], found[2])
    tables[name] = tables.pop(fresh)
    return f"drop table {name}; rename table {fresh} to {name}"


@rule(rf"alter table ({TABLE}) rename ({NAME})")
def rename(found: re.Match[str]) -> str:
    name = beside(found[1], found[2])
    tables[name] = tables.pop(found[1], Table())
    return f"rename table {found[1]} to {name}"


@rule(r"select 'table_key'.*table_schema = '(.*)' and table_name = '(.*)' and column_key.*")
def key_columns(found: re.Match[str]) -> str:
    rows = [f"select 'table_key', 1, 'UNI', '{column[1:-1]}', 1" for column in named(found[1], found[2]).key]
    return " union all ".join(rows) or "select 1 limit 0"


@rule(rf"describe ({NAME})\.({NAME})")
def describe(found: re.Match[str]) -> str:
    schema, name = (part[1:-1].replace("'", "''") for part in found.groups())
    doris_type = r"regexp_replace(replace(column_type, 'tinyint(1)', 'boolean'), '^(medium|long)|(?<=int)\\(.*', '')"
    return (
        f"select column_name, {doris_type} from information_schema.columns "
        f"where table_schema = '{schema}' and table_name = '{name}' order by ordinal_position"
    )


@rule(r"select PartitionId.*'database' = '(.*)', 'table' = '(.*)'\).*")
def versions(found: re.Match[str]) -> str:
    return f"select 1, {named(found[1], found[2]).version}"


@rule(rf"show create table ({TABLE})")
def definition(found: re.Match[str]) -> str:
    text = r"CREATE TABLE t (\n) ENGINE=OLAP" if found[1] in tables else "CREATE VIEW v"
    return f"select 't', '{text}' from (select count(*) from {found[1]}) as present"


@rule(rf"(alter table {TABLE} modify column {NAME} .*) key")
def retype_key(found: re.Match[str]) -> str:
    return found[1]


@rule(rf"alter table {TABLE} modify (column {NAME} )?comment .*|(grant|revoke) .*|show alter table .*")
def nothing(_: re.Match[str]) -> str:
    return "select 1 limit 0"


def unless_quoted(replacement: str, found: re.Match[str]) -> str:
    return found[1] or replacement


def translate(sql: str) -> str:
    sql = re.sub(r"^\s*/\*.*?\*/\s*", "", sql, flags=re.DOTALL)
    sql = re.sub(r"(?<=; )set enable_insert_strict = [^;]*", "set sql_mode = 'strict_all_tables'", sql)
    for doris, mariadb in TYPES:
        sql = re.sub(f"({QUOTED}|{NAME})|{doris}", partial(unless_quoted, mariadb), sql)
    return next((translation(found) for pattern, translation in rules if (found := pattern.fullmatch(sql))), sql)


class Relay(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with socket.create_connection(("127.0.0.1", int(sys.argv[2]))) as server, contextlib.suppress(OSError):
            threading.Thread(target=self.pass_answers, args=(server,), daemon=True).start()
            while head := self.rfile.read(4):
                body = self.rfile.read(int.from_bytes(head[:3], "little"))
                if head[3] == 0 and body.startswith(QUERY):
                    with lock, open(sys.argv[3], "ab") as log:
                        log.write(body[1:] + b"\0")
                        body = QUERY + translate(body[1:].decode()).encode()
                server.sendall(len(body).to_bytes(3, "little") + head[3:] + body)
            server.shutdown(socket.SHUT_RDWR)

    def pass_answers(self, server: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while data := server.recv(65536):
                # Doris's words for the same error, which are just as long.
                self.request.sendall(data.replace(b"doesn't exist", b"Unknown table"))


if __name__ == "__main__":
    socketserver.ThreadingTCPServer.daemon_threads = True
    socketserver.ThreadingTCPServer.allow_reuse_address = True
    socketserver.ThreadingTCPServer(("127.0.0.1", int(sys.argv[1])), Relay).serve_forever()
