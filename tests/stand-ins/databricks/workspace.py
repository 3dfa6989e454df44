"""Sessions, which both protocols share. The journal gets a line for each, and for each statement as it was sent."""

import json
import re
import threading
import uuid
from pathlib import Path
from typing import Any

import pyarrow  # type: ignore[import-untyped,import-not-found,unused-ignore]
from storage import Result
from warehouse import Session, Warehouse

CHUNK_ROWS = 500


def as_table(result: Result) -> Any:
    if result.arrow is not None:
        return result.arrow
    types = {"string": pyarrow.string(), "boolean": pyarrow.bool_(), "bigint": pyarrow.int64()}
    columns = [pyarrow.array([row[at] for row in result.rows], types[it.type]) for at, it in enumerate(result.columns)]
    return pyarrow.table(columns, names=[column.name for column in result.columns])


class Workspace:
    def __init__(self, warehouse: Warehouse, journal: Path) -> None:
        self.warehouse, self.journal, self.turn = warehouse, journal, threading.Lock()
        self.sessions: dict[bytes, Session] = {}

    def open_session(self, catalog: str, schema: str | None, runtime: str | None = None) -> bytes:
        name, session = uuid.uuid4().bytes, Session((catalog.lower(), (schema or "default").lower()), runtime)
        self.sessions[name] = session
        self.record(session, "sign_in")
        return name

    def run(self, name: bytes, sql: str) -> Result:
        session = self.sessions[name]
        self.record(session, "statement", sql)
        # Spark has no such functions, so their definitions can only be compared.
        if found := re.search(r"(?is)create or replace (function\s.*language python)\s+as\s*\$\$(.*)\$\$", sql):
            self.record(Session(("", "python")), "python", f"{''.join(found[1].lower().split())} {found[2].strip()}")
            return Result([], [])
        with self.turn:
            self.warehouse.storage.use(session.schema)
            return self.warehouse.run(sql, session)

    def record(self, session: Session, kind: str, text: str = "") -> None:
        """Compute is paid for by time, so every statement counts."""
        with self.journal.open("a") as journal:
            entry = {"who": session.schema[1], "kind": kind, "is_billed": bool(text), "text": text}
            print(json.dumps(entry), file=journal)
