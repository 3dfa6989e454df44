"""Runs a session's statements on fakesnow, and supplies those that it lacks."""

import base64
import datetime
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

import catalog
import procedures
from catalog import FACTS, MOMENTS, Facts, Json, UnlistableError, facts, stored, texts
from fakesnow.dialect import parse_one
from fakesnow.rowtype import describe_as_rowtype
from fakesnow.statement_type import statement_type_id

PORT = int(sys.argv[1])
STAGE = Path(tempfile.mkdtemp())
STAGE_KEY = base64.b64encode(os.urandom(16)).decode()
DESCRIPTIONS: dict[tuple[str, int, int], Json] = {}
EPOCH = datetime.datetime(1970, 1, 1)
COPY = 0x3600
NAME = r'((?:"(?:[^"]|"")*"|[\w$.])+)'
CHANGE = rf"(?i)(?:(?:insert(?: overwrite)?|merge|copy)\s+into|delete\s+from|update|truncate table|alter\s+table)\s+{NAME}"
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


def without_comments(sql: str) -> str:
    """Less those at either end, and a last semicolon."""
    sql = re.sub(r"^(\s|/\*.*?\*/|--[^\n]*)*", "", sql, flags=re.DOTALL)
    return re.sub(r"/\*[^*]*\*/$", "", sql.rstrip("; \n")).rstrip("; \n")


@dataclass
class Session:
    connection: Any
    user: str
    parameters: Json
    place: dict[str, str]
    temporary: dict[str, str] = field(default_factory=dict)
    procedures: dict[str, tuple[str, str]] = field(default_factory=dict)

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
        sql = without_comments(sql)
        self.refuse_wrong_words(sql)
        try:
            return self.supply(sql)
        finally:
            if changed := re.match(CHANGE, sql):
                facts(changed[1]).committed = next(MOMENTS)
            if re.match(r"(?i)drop (schema|database)", sql):
                DESCRIPTIONS.clear()

    def supply(self, sql: str) -> Json:
        supplied: dict[str, Callable[..., Json]] = {
            r"|comment on .*|alter [\w\s]*table \S+\s+(?:cluster by|resume|refresh|set comment|alter\s+\S*\s*\S+ comment).*": dict,
            rf"use (role|warehouse|schema) {NAME}": self.use,
            rf"show terse schemas in database {NAME}.*": self.show_schemas,
            rf"show objects in {NAME}.*": self.show_objects,
            r"show user functions in .*": lambda: texts("catalog_name schema_name name is_builtin", []),
            rf"show dynamic tables like '(.*)' in schema {NAME}": catalog.dynamic_tables,
            rf"show (tables|views|streams) like '(.*)' in schema {NAME}": self.show_like,
            r"show databases": lambda: texts("name origin", [(self.place["databaseName"], "")]),
            r"show parameters": lambda: texts("key value", ((key, str(it)) for key, it in self.parameters.items())),
            r"show future grants in schema .*": lambda: texts("privilege grant_on grantee_name", []),
            rf"explain select \* from {NAME}": lambda name: catalog.plan(name, (it[0] for it in self.describe(name)["rowset"])),
            rf"alter table {NAME} modify column {NAME} set masking policy {NAME}": self.mask,
            rf"show grants on {NAME}": catalog.grants,
            rf"(grant|revoke) (\w+) on {NAME} (?:to|from) {NAME}": catalog.change_grant,
            rf"create\s+(or replace\s+)?((?:(?:temporary|transient|dynamic|iceberg|secure)\s+)*)(table|view)\s+{NAME}(.*)": self.create,
            rf"drop (dynamic table|table|view) if exists {NAME}.*": self.drop,
            rf"alter dynamic table {NAME}\s+set\s(.*)": self.alter_dynamic,
            rf"alter\s+(dynamic table|table|view) {NAME} rename to {NAME}": self.rename,
            rf"alter table {NAME} swap with {NAME}": self.swap,
            rf"alter\s+(?:iceberg )?table {NAME} alter (?:column )?{NAME} set data type (.*)": self.retype,
            rf"alter table {NAME} add row access policy {NAME} on .*": self.protect,
            r"select policy_name from table\(.*policy_references\(ref_entity_name => '(.*?)',.*": self.policies,
            r"alter session set query_tag = (.*)": self.tag,
            r"alter session unset query_tag": lambda: self.tag("''"),
            r"alter session set timezone = '(.*)'": self.set_zone,
            r"alter session unset timezone": lambda: self.set_zone("UTC"),
            rf"insert overwrite into {NAME}(.*)": self.overwrite,
            r"show parameters like 'query_tag' in session": self.show_tag,
            rf"describe table {NAME}": self.describe,
            r"(merge into .*)": self.merge,
            r"put file://(\S+) @~/(\S+) .*": self.put,
            r"copy (into .*?)\nfrom \((select .*) from @~/(\S+)\)\nfile_format = \(type = parquet\).*": self.copy,
            r"remove @~/(\S+)": self.remove,
            rf"with {NAME} as procedure \(\){procedures.DEFINITION}\s*call \1\(\)": self.call_at_once,
            rf"create or replace procedure {NAME} \(\){procedures.DEFINITION}": self.define,
            rf"call {NAME}\(\)": lambda name: self.call_at_once(name, *self.procedures[stored(name)]),
            rf"drop procedure if exists {NAME}\(\)": self.forget,
            rf"create or replace ((?:aggregate )?function\s.*language python.*?)\s+as\s*{procedures.BODY}": self.define_function,
        }
        for pattern, supply in supplied.items():
            if match := re.fullmatch(pattern, sql, flags=re.DOTALL | re.IGNORECASE):
                return supply(*match.groups())
        return self.engine(self.with_known_functions(re.sub(r"^alter\s+iceberg ", "alter ", sql)))

    @staticmethod
    def refuse_wrong_words(sql: str) -> None:
        altered = re.match(rf"alter\s+(iceberg )?table {NAME}\s+(?:add|drop|alter|swap|rename)", sql, re.IGNORECASE)
        if altered and bool(altered[1]) != facts(altered[2]).is_iceberg:
            raise TypeError("SQL compilation error: Iceberg tables, and only those, take ALTER ICEBERG TABLE")

    def with_known_functions(self, sql: str) -> str:
        def last_commit(call: re.Match[str]) -> str:
            self.describe(call[1])
            return str(facts(call[1]).committed)

        def formatted(call: re.Match[str]) -> str:
            pattern = re.sub("|".join(CLOCK), lambda part: CLOCK[part[0]], call[2])
            day = "" if "YYYY" in call[2] else "date '1970-01-01' + "
            return f"strftime({day}{call[1]}, '{pattern}')"

        sql = re.sub(r"system\$last_change_commit_time\('(.*?)'\)", last_commit, sql)
        sql = re.sub(r"hash_agg\((.*?)\) as", r"sum(hash(\1))::varchar as", sql)
        sql = sql.replace("current_version()", "'9.0.0'").replace("to_varchar(current_date, 'YYYY-MM-DD')", "current_date::varchar")
        sql = re.sub(rf"convert_timezone\('UTC', ({NAME}(\(\))?)\)", r"\1", sql)
        sql = re.sub(rf"to_varchar\({NAME}, 'S0\.0+EE'\)", r"printf('%+.16E', \1)", sql)
        sql = re.sub(rf"to_varchar\({NAME}, '((?:YYYY|HH24).*?)'\)", formatted, sql)
        sql = re.sub(rf"{NAME}\.information_schema\.tables\b", self.tables_and_views, sql)
        for name in ("role", "warehouse"):
            sql = sql.replace(f"current_{name}()", repr(self.place[f"{name}Name"]))
        return sql.replace("BINARY(8388608)", "BINARY").replace("to_boolean(iff(", "((iff(").replace("'true'))", "'true'))::boolean)")

    @staticmethod
    def tables_and_views(database: re.Match[str]) -> str:
        views = f"""select table_catalog, table_schema, table_name, 'VIEW' as table_type, 'NO' as is_dynamic
            from {database[1]}.information_schema.views"""
        return f"(select * from {database[0]} union all by name {views})"

    def define(self, name: str, clauses: str, body: str) -> Json:
        self.procedures[stored(name)] = clauses, body
        return {}

    def forget(self, name: str) -> Json:
        del self.procedures[stored(name)]
        return {}

    def call_at_once(self, name: str, clauses: str, body: str) -> Json:
        self.note_python(f"{name.lower()} {procedures.plain(clauses)}")
        procedures.call(clauses, body, self.run)
        return texts("result", [("OK",)])

    def define_function(self, clauses: str, body: str) -> Json:
        self.note_python(f"{procedures.plain(clauses)} {procedures.text_of(body).strip()}")
        return {}

    @staticmethod
    def note_python(text: str) -> None:
        with open(sys.argv[2], "a") as journal:
            print(json.dumps({"who": "python", "kind": "python", "is_billed": False, "text": text}), file=journal)

    def use(self, kind: str, name: str) -> Json:
        self.place[f"{kind.lower()}Name"] = stored(name).rpartition(".")[2]
        return self.engine(f"use schema {name}") if kind.lower() == "schema" else {}

    def show_schemas(self, database: str) -> Json:
        listing = f"select schema_name from duckdb_schemas() where database_name = '{stored(database)}'"
        return texts("created_on name", [(None, name) for (name,) in self.duckdb(listing)])

    def show_objects(self, schema: str) -> Json:
        return catalog.objects(schema, self.listed(schema))

    def show_like(self, kinds: str, name: str, schema: str) -> Json:
        return catalog.show(kinds.lower(), name, schema, self.listed(schema))

    def listed(self, schema: str) -> list[Any]:
        """A schema with `hidden` in its name is one that the role has no right to."""
        database, name = stored(schema).split(".")
        if "HIDDEN" in name or [None, name] not in self.show_schemas(database)["rowset"]:
            raise UnlistableError
        within = f"database_name = '{database}' and schema_name = '{name}'"
        listing = f"""select table_name, 'TABLE' from duckdb_tables() where {within}
            union all select view_name, 'VIEW' from duckdb_views() where {within} order by 1"""
        return self.duckdb(listing)

    def create(self, replaces: str | None, words: str, kind: str, name: str, rest: str) -> Json:
        """Keeps the columns and the query, and records the rest."""
        held, kind = FACTS.get(stored(name)), kind.lower()
        made = Facts("temporary" in words, "transient" in words, "iceberg" in words)
        if replaces and held and held.is_iceberg != made.is_iceberg and self.describes(name):
            raise TypeError("SQL compilation error: a table cannot replace one of another format")
        clauses, *query = re.split(r"\bas\s*(?=\(|select|with)", rest, maxsplit=1, flags=re.IGNORECASE)
        if made.is_iceberg and "base_location" not in clauses:
            raise TypeError("SQL compilation error: an Iceberg table needs a BASE_LOCATION")
        if "dynamic" in words:
            made.settings, kind = catalog.dynamic_settings(clauses), "view"
        if kind == "view":
            made.text = f"create or replace {words}view {name}{rest}"
        if held and "copy grants" in clauses:
            made.grants = held.grants
        if nanoseconds := re.fullmatch(r"(.*) as timestamp_ntz\(9\)\)(.*)", "".join(query), flags=re.DOTALL):
            return self.keep_nanoseconds(name, *nanoseconds.groups())
        columns = re.match(r"\s*\(.*\n\s*\)", clauses, flags=re.DOTALL) if kind == "table" else None
        definition = f"{columns[0] if columns else ''} as {query[0]}" if query else rest
        verb = "create or replace" if replaces or made.is_temporary else "create"
        answer = self.engine(self.with_known_functions(f"{verb} {kind} {name} {definition}"))
        FACTS[stored(name)] = made
        if made.is_temporary:
            self.temporary[stored(name)] = kind
        return answer

    def describes(self, name: str) -> bool:
        try:
            return bool(self.describe(name))
        except LookupError:
            return False

    def drop(self, kind: str, name: str) -> Json:
        answer = self.engine(f"drop {kind.replace('dynamic table', 'view')} if exists {name}")
        FACTS.pop(stored(name), None)
        self.temporary.pop(stored(name), None)
        return answer

    def rename(self, kind: str, name: str, new: str) -> Json:
        answer = self.engine(f"alter {kind.replace('dynamic table', 'view')} {name} rename to {new}")
        FACTS[stored(new)] = FACTS.pop(stored(name), Facts())
        return answer

    def alter_dynamic(self, name: str, clauses: str) -> Json:
        facts(name).settings = (facts(name).settings or {}) | catalog.dynamic_settings(clauses)
        return {}

    def overwrite(self, table: str, rest: str) -> Json:
        """The batch may be a view that reads the table."""
        columns, rows = re.split(r"(?=\bselect\b|\bvalues\b)", rest, maxsplit=1, flags=re.IGNORECASE)
        self.engine(f"create or replace table {self.place['databaseName']}.main.overwriting as select * from ({rows})")
        self.engine(f"delete from {table}")
        return self.engine(f"insert into {table} {columns} select * from {self.place['databaseName']}.main.overwriting")

    def swap(self, first: str, second: str) -> Json:
        FACTS[stored(first)], FACTS[stored(second)] = facts(second), facts(first)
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
        facts(table).row_policies.append(policy)
        return {}

    def mask(self, table: str, column: str, policy: str) -> Json:
        """It, too, is only recorded."""
        facts(table).masks[stored(column)] = policy
        return {}

    def policies(self, table: str) -> Json:
        return texts("POLICY_NAME", [[policy] for policy in facts(table).row_policies])

    def set_zone(self, name: str) -> Json:
        self.parameters["TIMEZONE"] = name
        return {"parameters": [{"name": "TIMEZONE", "value": name}]}

    def tag(self, literal: str) -> Json:
        answer = self.engine(f"select {literal}")
        self.parameters["QUERY_TAG"] = answer["rowset"][0][0]
        return answer

    def show_tag(self) -> Json:
        return texts("value", [[self.parameters.get("QUERY_TAG", "")]])

    def describe(self, name: str) -> Json:
        """It is slow, so its answer is kept while the object stays the same."""
        known = facts(name)
        state = stored(name), known.created, known.committed
        if state not in DESCRIPTIONS:
            try:
                self.engine(f"select 1 from {name} limit 0")
            except Exception as error:
                raise LookupError(f"Table '{name}' does not exist or not authorized.") from error
            DESCRIPTIONS[state] = self.engine(f"describe table {name}")
        described = DESCRIPTIONS[state]
        place = [column["name"] for column in described["rowtype"]].index("policy name")
        for row in described["rowset"]:
            row[place] = facts(name).masks.get(row[0])
        return described

    def merge(self, sql: str) -> Json:
        """fakesnow splits a merge into steps that lose rows with a null key. Its DuckDB has the whole statement."""
        translated = self.connection.cursor()._transform(parse_one(self.with_known_functions(sql)), None).sql(dialect="duckdb")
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
        for name, kind in list(self.temporary.items()):
            self.drop(kind, name)


def counted(name: str, rows: object) -> Json:
    column = {"name": name, "type": "fixed", "nullable": False, "length": None, "precision": 19, "scale": 0}
    return {"rowtype": [column], "rowset": [[str(rows)]], "statementTypeId": COPY}
