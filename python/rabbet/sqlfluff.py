"""SQLFluff's templater `rabbet`. It takes the settings of the templater `dbt`."""

from __future__ import annotations

import functools
import json
import os
import re
from pathlib import Path
from typing import Any

from jinja2 import TemplateSyntaxError
from sqlfluff.core import FluffConfig
from sqlfluff.core.errors import SQLFluffSkipFile, SQLFluffUserError, SQLTemplaterError
from sqlfluff.core.plugin import hookimpl
from sqlfluff.core.templaters.base import TemplatedFile, large_file_check
from sqlfluff.core.templaters.jinja import JinjaTemplater

from rabbet._errors import DbtRuntimeError
from rabbet._tools import Renderer

PATHS = ("project_dir", "profiles_dir")
OTHER_FLAGS = ("profile", "target", "target_path", "threads")
# A snapshot's block only names it. To Jinja, a condition that holds is the same.
SNAPSHOT_TAG = re.compile(r"(\{%[-+]?\s*)(?:(end)snapshot|snapshot\s+\w+)")


@hookimpl
def get_templaters() -> list[type[JinjaTemplater]]:
    return [RabbetTemplater]


@functools.lru_cache(maxsize=None)
def _renderer(flags: tuple[str, ...]) -> Renderer:
    return Renderer(flags)


class RabbetTemplater(JinjaTemplater):
    """SQLFluff maps the SQL to its source by rendering a marked copy of the file. rabbet does each rendering."""

    name = "rabbet"
    # Only one process at a time can open a DuckDB file.
    templates_in_worker = False

    @large_file_check
    def process(
        self, *, in_str: str, fname: str, config: FluffConfig | None = None, formatter: object = None
    ) -> tuple[TemplatedFile, list[SQLTemplaterError]]:
        if fname == "stdin" or config is None:
            raise SQLFluffUserError("The rabbet templater does not support standard input. Give it the file's path.")
        settings = {
            name: it
            for kind in ("dbt", self.name)
            for name, it in (config.get_section(("templater", kind)) or {}).items()
        }
        render = functools.partial(_render, settings, Path(fname).absolute())
        try:
            raw_sliced, sliced_file, sql = self.slice_file(in_str, render_func=render, config=config)
        except TemplateSyntaxError as error:
            raise SQLTemplaterError(f"This is not valid Jinja: {error.message}", line_no=error.lineno) from None
        return TemplatedFile(in_str, fname, sql, sliced_file, raw_sliced), []


def _flags(settings: dict[str, Any]) -> tuple[str, ...]:
    flags = {name: os.path.abspath(os.path.expanduser(settings[name])) for name in PATHS if settings.get(name)}
    flags.update({name: settings[name] for name in OTHER_FLAGS if settings.get(name)})
    if settings.get("context"):
        flags["vars"] = json.dumps(settings["context"], ensure_ascii=False)
    return tuple(f"--{name.replace('_', '-')}={value}" for name, value in flags.items())


def _render(settings: dict[str, Any], file: Path, text: str) -> str:
    text = SNAPSHOT_TAG.sub(lambda tag: tag[1] + ("endif" if tag[2] else "if true"), text)
    try:
        kind, value = _renderer(_flags(settings)).render(file, text)
    except DbtRuntimeError as error:
        _renderer.cache_clear()
        raise SQLFluffUserError(f"rabbet cannot read the project:\n{error}") from None
    if kind == "sql":
        return str(value)
    if kind == "no_node":
        raise SQLFluffSkipFile(f"Skipped {file}, because it is {value}")
    if kind == "warehouse_error" and settings.get("dbt_skip_compilation_error", True):
        raise SQLFluffSkipFile(f"Skipped {file}, because a query in it failed: {value}")
    raise SQLTemplaterError(value)
