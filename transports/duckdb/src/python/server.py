"""Holds a DuckDB database open for rabbet, and runs its SQL and one model's code there. See messages.rs."""

from __future__ import annotations

import sys

# With `-c`, a project's file could take the place of any module.
sys.path[:] = [folder for folder in sys.path if folder]

import contextlib
import datetime
import decimal
import io
import json
import linecache
import mmap
import os
import queue
import signal
import tempfile
import threading
import traceback
import types
from typing import IO, Any, TypedDict

MARK = "\x1erabbet\x1e"
ROWS_AT_ONCE = 2048


class Model(TypedDict):
    code: str
    file: str
    last_line: int


class ModelFailed(Exception):
    pass


class Server:
    """Each public method answers the request of its name."""

    def __init__(self) -> None:
        self.database: Any = None
        self.cursors: dict[int, Any] = {}

    def start(self, module_paths: list[str]) -> str:
        sys.path += [os.path.abspath(folder) for folder in module_paths]
        import duckdb

        return str(duckdb.__version__)

    def create(self, path: str, options: list[tuple[str, str]]) -> None:
        self.open(path, options)
        self.close()

    def open(self, path: str, options: list[tuple[str, str]]) -> None:
        import duckdb

        self.database = duckdb.connect(path, config=dict(options))

    def connect(self) -> int:
        number = max(self.cursors, default=0) + 1
        self.cursors[number] = self.database.cursor()
        self.cursors[number].execute("set enable_progress_bar = false")
        return number

    def run(self, cursor: int, sql: str, limit: int) -> dict[str, object]:
        result = self.cursors[cursor].execute(sql)
        columns = [(column[0], str(column[1])) for column in (result and result.description) or []]
        rows: list[list[object]] = []
        # A query runs only as far as it is read.
        while columns and (batch := result.fetchmany(ROWS_AT_ONCE)):
            rows += [[cell(value) for value in row] for row in batch[: limit - len(rows)]]
        return {"columns": columns, "rows": rows}

    def run_model(self, cursor: int, model: Model) -> None:
        session = self.cursors[cursor]
        try:
            module = load(model)
            result = module.model(module.dbtObj(lambda name: session.sql(f"select * from {name}")), session)
            result = detached(result)
            # DuckDB 2 does nothing else on a connection whose last result is only partly fetched.
            with contextlib.suppress(Exception):
                session.complete()
            module.materialize(result, session)
        except BaseException as error:  # noqa: BLE001 (even `exit()` only fails the model)
            raise ModelFailed(describe(error, model)) from None

    def disconnect(self, cursor: int) -> None:
        self.cursors.pop(cursor).close()

    def close(self) -> None:
        if self.database is not None:
            self.database.close()


def detached(result: Any) -> Any:
    """The next statement would cut short a result that still streams from the session, and say nothing."""
    polars, arrow, datasets = (sys.modules.get(name) for name in ("polars", "pyarrow", "pyarrow.dataset"))
    if result is None:
        raise TypeError("`model` returned None, and not a data frame")
    if polars and isinstance(result, polars.LazyFrame):
        return result.collect()
    if datasets and isinstance(result, datasets.Scanner):
        result = result.to_reader()
    if not (arrow and isinstance(result, arrow.RecordBatchReader)):
        return result
    with tempfile.TemporaryFile() as spool:
        with arrow.ipc.new_stream(spool, result.schema) as writer:
            for batch in result:
                writer.write_batch(batch)
        spool.flush()
        mapped = mmap.mmap(spool.fileno(), 0, access=mmap.ACCESS_READ)
    return arrow.ipc.open_stream(arrow.py_buffer(mapped)).read_all()


def load(model: Model) -> Any:
    file, source = model["file"], model["code"]
    linecache.cache[file] = (len(source), None, io.StringIO(source).readlines(), file)
    module = sys.modules["rabbet_model"] = types.ModuleType("rabbet_model")
    module.__file__ = file
    exec(compile(source, file, "exec", dont_inherit=True), module.__dict__)  # noqa: S102
    return module


def describe(error: BaseException, model: Model) -> str:
    """The traceback, less the frames of this file and of generated code."""

    def is_shown(frame: traceback.FrameSummary) -> bool:
        if frame.filename == model["file"]:
            return (frame.lineno or 0) <= model["last_line"]
        return frame.filename != describe.__code__.co_filename

    report = traceback.TracebackException.from_exception(error)
    report.stack = traceback.StackSummary.from_list([frame for frame in report.stack if is_shown(frame)])
    return "the Python model failed:\n" + "".join(report.format()).rstrip()


def cell(value: object) -> object:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return {"bool": value}
    if isinstance(value, (int, float)):
        return {type(value).__name__: repr(value)}
    if isinstance(value, decimal.Decimal):
        return {"decimal": f"{value:f}"}
    if isinstance(value, bytes):
        return {"bytes": list(value)}
    if isinstance(value, (datetime.datetime, datetime.time)):
        kind, offset = "time" if isinstance(value, datetime.time) else "timestamp", value.utcoffset()
        return {kind: [value.replace(tzinfo=None).isoformat(), None if offset is None else int(offset.total_seconds())]}
    if isinstance(value, datetime.date):
        return {"date": value.isoformat()}
    if isinstance(value, datetime.timedelta):
        return {"interval": [value.days, value.seconds * 1_000_000 + value.microseconds]}
    if isinstance(value, (list, tuple)):
        return {"list": [cell(item) for item in value]}
    if isinstance(value, dict):
        return {"map": [[cell(key), cell(item)] for key, item in value.items()]}
    return {"text": str(value)}


def answer(server: Server, request: dict[str, Any]) -> dict[str, object]:
    try:
        return {"done": getattr(server, request.pop("method"))(**request)}
    except Exception as error:  # noqa: BLE001 (it is the answer)
        is_duckdbs = isinstance(error, getattr(sys.modules.get("duckdb"), "Error", ()))
        return {"database_error" if is_duckdbs else "python_error": str(error).encode(errors="replace").decode()}


def listen(pipe: IO[bytes], requests: queue.Queue[dict[str, Any]]) -> None:
    """On its own thread, so that a model cannot outlive a rabbet that is killed, and keep the file locked."""
    for line in pipe:
        request = json.loads(line)
        is_last = request["method"] == "close"
        requests.put(request)
        if is_last:
            return
    os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The model gets neither pipe: it reads nothing, and what it prints goes to standard error.
    incoming, answers, printed = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), os.dup(2)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    server = Server()
    requests: queue.Queue[dict[str, Any]] = queue.Queue()
    threading.Thread(target=listen, args=(incoming, requests), daemon=True).start()
    is_last = False
    while not is_last:
        request = requests.get()
        is_last = request["method"] == "close"
        answers.write(f"{MARK}{json.dumps(answer(server, request))}\n".encode())
        answers.flush()
        os.write(printed, f"{MARK}\n".encode())


if __name__ == "__main__":
    main()
