"""Reads statements: with Spark's own parser for their syntax, and with patterns for their parts."""

import base64
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

# Patterns, for a text whose strings and quoted names are blanked.
WORD = r"(?:`[^`]*`|\w+)"
NAME = rf"{WORD}(?:\.{WORD}){{2}}"
TEXT = r"'[^']*'"
PAIRS = rf"\(\s*{TEXT} = {TEXT}(?:\s*, {TEXT} = {TEXT})*\s*\)"
LIST = r"\([^()]*\)"

QUOTED = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`(?:``|[^`])*`|--[^\n]*|/\*.*?\*/""", re.DOTALL)

PIPELINE_KIND = "materialized view|streaming table"
PIPELINE = rf"create (?:or (\w+) )?({PIPELINE_KIND}) ({NAME})\s*(?:\(((?:[^()]|{LIST})*)\))?(.*?) as (.*)"
SCHEDULE = (
    rf"schedule cron {TEXT}(?: at time zone {TEXT})?|schedule every \d+ (?:hour|day|week)s?"
    r"|trigger on update(?: at most every interval \d+ \w+)?"
)

# Databricks' additions to Spark's grammar, as its SQL reference gives them.
OWN_STATEMENTS = (
    rf"alter (table|view) {NAME}( alter column {WORD})? (set tags {PAIRS}|unset tags \({TEXT}\))",
    rf"alter table {NAME} alter column {WORD} (drop mask|set mask {NAME}( using columns {LIST})?)",
    rf"alter table {NAME} (drop row filter|set row filter {NAME} on {LIST}|cluster by auto)",
    rf"(grant [a-z ]+ on {NAME} to|revoke [a-z ]+ on {NAME} from) {WORD}",
    rf"(refresh ({PIPELINE_KIND})|drop materialized view if exists) {NAME}",
    rf"alter ({PIPELINE_KIND}) {NAME} .*",
    rf"show grants on {NAME}",
    rf"optimize {NAME}( zorder by {LIST})?",
    rf"create or replace table {NAME} shallow clone {NAME}",
)
MASK = rf" mask ({NAME})(?: using columns ({LIST}))?"
ROW_FILTER = rf"with row filter ({NAME}) on ({LIST})"
HISTORY = rf"\(describe history ({NAME}) limit (\d+)\)"


class RefusedError(Exception):
    """What the warehouse would answer a statement with."""


def without_comments(sql: str) -> str:
    return QUOTED.sub(lambda found: " " if found[0][0] in "-/" else found[0], sql).strip()


def blanked(sql: str) -> str:
    return QUOTED.sub(lambda found: found[0][0] + "x" * (len(found[0]) - 2) + found[0][0], sql)


def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("[a-z ]", r"[a-z\s]").replace(" ", r"\s+"), re.IGNORECASE | re.DOTALL)


def groups(sql: str, found: re.Match[str]) -> list[str]:
    return [sql[slice(*found.span(place + 1))] for place in range(found.re.groups)]


def match(pattern: str, sql: str) -> list[str] | None:
    found = compiled(pattern).fullmatch(blanked(sql))
    return groups(sql, found) if found else None


def find(pattern: str, sql: str) -> list[list[str]]:
    return [groups(sql, found) for found in compiled(pattern).finditer(blanked(sql))]


def replace(pattern: str, sql: str, by: Callable[..., str]) -> str:
    for found in reversed(list(compiled(pattern).finditer(blanked(sql)))):
        sql = sql[: found.start()] + by(*groups(sql, found)) + sql[found.end() :]
    return sql


def unquoted(word: str) -> str:
    return word[1:-1].replace("``", "`") if word.startswith("`") else word


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def names(sql: str) -> list[str]:
    return [unquoted(word) for (word,) in find(f"({WORD})", sql)]


def text(sql: str) -> str:
    return re.sub(r"\\(.)", lambda found: {"n": "\n", "r": "\r"}.get(found[1], found[1]), sql[1:-1])


def literal(value: str | None) -> str:
    return "cast(null as string)" if value is None else "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"


def pairs(sql: str) -> dict[str, str]:
    return {text(key): text(value) for key, value in find(f"({TEXT}) = ({TEXT})", sql)}


class Grammar:
    """Apache Spark's parser, in a process of its own."""

    def __init__(self, jars: Path) -> None:
        program = str(Path(__file__).with_name("SparkParser.java"))
        command = ["java", "-XX:TieredStopAtLevel=1", "-cp", f"{jars}/*", program]
        self.java = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def check(self, sql: str) -> None:
        if any(match(pattern, sql) is not None for pattern in OWN_STATEMENTS):
            return
        if parts := match(PIPELINE, sql):
            name, columns, clauses, query = parts[2:]
            self.check(f"create table {name} ({columns or 'id int'}) {replace(f'(?:{SCHEDULE})', clauses, str)}")
            sql = replace("from stream ", query, lambda: "from ")
        for clause, in_its_place in ((MASK, ""), (ROW_FILTER, ""), ("cluster by auto", ""), (HISTORY, "history")):
            sql = replace(clause, sql, lambda *_, words=in_its_place: words)
        assert self.java.stdin and self.java.stdout
        self.java.stdin.write(base64.b64encode(sql.encode()) + b"\n")
        self.java.stdin.flush()
        answer = self.java.stdout.readline().decode()
        if answer != "\n":
            raise RefusedError(answer or "Spark's parser has stopped")
