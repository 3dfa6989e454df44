"""Finds the rule for a statement. A rule's pattern sees it on one line, with no comments, and in any letter case."""

import os
import re
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import pymysql  # type: ignore[import-untyped,unused-ignore]

NAME = r"`(?:[^`]|``)+`"
TABLE = rf"{NAME}\.{NAME}"
TEXT = r"""(?:'(?:[^'\\]|\\.|'')*+'|"(?:[^"\\]|\\.)*+")"""
SPELLINGS = [
    (r"(?:\s|--[^\n]*|/\*(?!M?!).*?\*/)+", " "),
    (r"as (string|text|varchar\(65533\))\)", "as char)"),
    (r"as (bigint|boolean)\)", "as signed)"),
    (r" (string|varchar\(65533\))(?= ?[,)])", " text"),
    (r"json_parse\(", "json_compact("),
    (r"(?<=; )set enable_insert_strict = [^;]*", "set sql_mode = 'strict_all_tables'"),
]
LOCK = threading.Lock()

Translation = Callable[[re.Match[str]], str]
rules: list[tuple[re.Pattern[str], Translation]] = []


class RefusedError(Exception):
    """What Doris would answer a statement with."""


def need(condition: object, complaint: str) -> None:
    if not condition:
        raise RefusedError(complaint)


def rule(pattern: str) -> Callable[[Translation], Translation]:
    def register(translation: Translation) -> Translation:
        rules.append((re.compile(pattern, re.DOTALL | re.IGNORECASE), translation))
        return translation

    return register


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


def together(*statements: str) -> str:
    """One statement, so that the client gets one answer."""
    return f"begin not atomic {'; '.join(statements)}; end"


def run_aside(sql: str, rows: list[list[str | None]] | None = None) -> Any:
    """Runs it on a connection of the stand-in's own."""
    account = {"user": os.environ["MYSQL_USER"], "password": os.environ["MYSQL_PWD"]}
    with pymysql.connect(host="127.0.0.1", port=int(os.environ["MYSQL_TCP_PORT"]), **account) as connection:
        cursor = connection.cursor()
        cursor.executemany(sql, rows) if rows else cursor.execute(sql)
        connection.commit()
        return cursor.fetchall()


def unless_quoted(replacement: str, found: re.Match[str]) -> str:
    return found[1] or replacement


def translate(sql: str) -> str:
    for doris, mariadb in SPELLINGS:
        sql = re.sub(f"(?is)({TEXT}|{NAME})|{doris}", partial(unless_quoted, mariadb), sql)
    sql = sql.strip("; ")
    try:
        return next((translation(found) for pattern, translation in rules if (found := pattern.fullmatch(sql))), sql)
    except RefusedError as error:
        return f"signal sqlstate '45000' set message_text = {literal(str(error))}"
