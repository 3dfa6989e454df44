"""Runs the binary as a child. Each call has its own process and its own folder, so threads share nothing."""

from __future__ import annotations

import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rabbet._binary import find_binary
from rabbet._errors import DbtRuntimeError, DbtUsageException, from_message
from rabbet._events import EventMsg
from rabbet._results import Manifest, Result, Table, from_artifacts

COULD_NOT_RUN = 2
# How long the child gets to show that the terminal's Ctrl-C has reached it too.
SIGNAL_SECONDS = 0.5


@dataclass
class dbtRunnerResult:
    """`success` is false if a node failed, and then `result` says which. `exception` is why the command did not run."""

    success: bool
    exception: BaseException | None = None
    result: Result = None


class dbtRunner:
    def __init__(
        self, manifest: Manifest | None = None, callbacks: Sequence[Callable[[EventMsg], object]] | None = None
    ) -> None:
        """`manifest` spares dbt a parse. rabbet parses for each call all the same, which is quicker than reading it."""
        if manifest is not None and not isinstance(manifest, Manifest):
            raise TypeError("`manifest` must be the result of rabbet's own `parse`. No other is supported.")
        self.manifest = manifest
        self.callbacks = list(callbacks or [])

    def invoke(self, args: Sequence[str], **flags: object) -> dbtRunnerResult:
        """Runs a command, such as `invoke(["build"], select=["orders"], full_refresh=True)`. It never raises."""
        try:
            if isinstance(args, str):
                raise DbtUsageException(f"`args` must be a list, such as {args.split()}")
            with tempfile.TemporaryDirectory(prefix="rabbet-") as folder:
                return _Call([*args, *_as_arguments(flags)], Path(folder)).finish(self.callbacks)
        except BaseException as error:  # noqa: BLE001 (as in dbt, even Ctrl-C ends up in the result)
            return dbtRunnerResult(False, error)


def _as_arguments(flags: Mapping[str, object]) -> Iterator[str]:
    for name, value in flags.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif isinstance(value, Mapping):
            yield f"--{flag}={json.dumps(value, default=str, ensure_ascii=False)}"
        elif isinstance(value, (list, tuple, set)):
            yield from (f"--{flag}={item}" for item in value)
        elif value is not None:
            yield f"--{flag}={value}"


class _Call:
    def __init__(self, arguments: list[str], folder: Path) -> None:
        self.folder = folder
        # As under dbt, Python models get the caller's packages.
        environment = {"RABBET_PYTHON": sys.executable, **os.environ, "RABBET_REPORT_FOLDER": str(folder)}
        self.child = subprocess.Popen(
            [find_binary(), *arguments],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        # What it prints, its events, and None at the end of each of the two.
        self.output: queue.Queue[str | EventMsg | None] = queue.Queue()
        self.is_interrupted = threading.Event()
        threading.Thread(target=self._forward, args=(self.child.stdout, str), daemon=True).start()
        threading.Thread(target=self._forward, args=(self.child.stderr, self._event), daemon=True).start()

    def _forward(self, lines: Iterable[str], convert: Callable[[str], str | EventMsg]) -> None:
        try:
            for line in lines:
                self.output.put(convert(line))
        finally:
            self.output.put(None)

    def _event(self, line: str) -> str | EventMsg:
        try:
            event = EventMsg.from_line(line)
        except (ValueError, AttributeError):
            return line
        if event.info.name == "MainKeyboardInterrupt":
            self.is_interrupted.set()
        return event

    def finish(self, callbacks: Sequence[Callable[[EventMsg], object]]) -> dbtRunnerResult:
        printed: list[str] = []
        last: dict[str, EventMsg] = {}
        previews: dict[str, Table] = {}
        try:
            for item in (item for _ in range(2) for item in iter(self.output.get, None)):
                if isinstance(item, str):
                    sys.stdout.write(item)
                    sys.stdout.flush()
                    if not last:
                        printed.append(item)
                    continue
                last[item.info.name] = item
                if item.info.name == "ShowNode":
                    previews[item.data.unique_id] = Table.from_records(item.data.rows)
                for callback in callbacks:
                    callback(item)
        except BaseException:
            # A second signal would end the child before it has cancelled its statements.
            if not self.is_interrupted.wait(SIGNAL_SECONDS):
                self.child.terminate()
            raise
        finally:
            status = self.child.wait()
        if status not in (0, 1):
            return dbtRunnerResult(False, _failure(status, last, "".join(printed).strip()))
        command = last["CommandCompleted"].data.command.split()[-1] if "CommandCompleted" in last else ""
        artifacts = {file.stem: file.read_bytes() for file in self.folder.iterdir()}
        result = status == 0 if command == "debug" else from_artifacts(command, artifacts, previews)
        return dbtRunnerResult(status == 0, result=result)


def _failure(status: int, last: Mapping[str, EventMsg], printed: str) -> BaseException:
    if "MainEncounteredError" in last:
        return from_message(last["MainEncounteredError"].data.exc)
    if "MainKeyboardInterrupt" in last:
        return KeyboardInterrupt()
    if status == COULD_NOT_RUN and not last:
        return DbtUsageException(printed) if "Usage:" in printed else DbtRuntimeError(printed)
    return DbtRuntimeError(f"rabbet ended with the status {status}")
