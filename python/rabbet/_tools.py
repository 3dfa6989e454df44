"""Asks the binary for what the tools around dbt take from dbt-core's internals."""

from __future__ import annotations

import contextlib
import json
import subprocess
import threading
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rabbet._binary import find_binary
from rabbet._errors import DbtRuntimeError, from_message


class Answer(NamedTuple):
    kind: str
    value: Any


def _answer(line: str) -> Answer:
    if not line.startswith("{"):
        raise DbtRuntimeError(line.strip() or "rabbet ended without an answer")
    ((kind, value),) = json.loads(line).items()
    if kind == "failure":
        raise from_message(value)
    return Answer(kind, value)


def select(manifest: Mapping[str, Any], select: str, exclude: str, selector: str, project_dir: Path) -> set[str]:
    """The `unique_id`s of what is selected. An empty text is as a flag that is not given."""
    request = {
        "manifest": manifest,
        "select": [select] if select else [],
        "exclude": [exclude] if exclude else [],
        "selector": selector or None,
        "project_dir": str(project_dir),
    }
    command = [find_binary(), "select-from-manifest"]
    child = subprocess.run(command, input=json.dumps(request), stdout=subprocess.PIPE, encoding="utf-8", check=False)
    return set(_answer(child.stdout).value)


class Renderer:
    """A child that has parsed a project, and renders texts as its nodes. It ends with this object."""

    def __init__(self, flags: Sequence[str]) -> None:
        command = [find_binary(), "render-on-request", *flags]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self._turn = threading.Lock()
        weakref.finalize(self, self._child.communicate)

    def render(self, file: Path, text: str) -> Answer:
        requests, answers = self._child.stdin, self._child.stdout
        assert requests and answers
        with self._turn:
            # If the child has ended, its last answer says why.
            with contextlib.suppress(OSError):
                print(json.dumps({"file": str(file), "text": text}), file=requests, flush=True)
            return _answer(answers.readline())
