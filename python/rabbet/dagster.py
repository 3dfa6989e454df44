"""Makes dagster-dbt run rabbet, and ask rabbet for what it would take from dbt-core."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from dagster_dbt import DbtCliEventMessage, DbtCliResource, DbtProject, asset_utils, dbt_manifest_asset_selection

from rabbet import _tools
from rabbet._binary import find_binary

Function = Callable[..., Any]

SELECT_ALL = "fqn:*"


@functools.lru_cache(maxsize=None)
def use_rabbet() -> None:
    """Call it once, before any `DbtProject`, `DbtCliResource` or `@dbt_assets`. It holds for the whole process.

    dagster-dbt has no setting for most of this: it makes resources of its own, and selects with dbt-core's code.
    """
    _wrap(DbtCliResource, "__init__", _with_binary)
    _wrap(DbtCliResource, "_initialize_dbt_core_adapter", lambda *_: None)
    _wrap(asset_utils, "select_unique_ids", _selected)
    _wrap(dbt_manifest_asset_selection, "select_unique_ids", _selected)
    _wrap(DbtCliEventMessage, "_get_materialization_metadata", functools.partial(_with_skip, {"status": "reused"}))
    _wrap(DbtCliEventMessage, "_get_check_execution_metadata", functools.partial(_with_skip, {}))


def _wrap(owner: object, name: str, replacement: Function) -> None:
    """The replacement gets the original as its first argument."""
    original = getattr(owner, name, None)
    if original is None:
        raise NotImplementedError(f"This release of dagster-dbt is not supported, as it has no `{name}`. Use 0.29.")

    @functools.wraps(original)
    def wrapper(*args: object, **keywords: object) -> object:
        return replacement(original, *args, **keywords)

    setattr(owner, name, wrapper)


def _with_binary(original: Function, *args: object, **settings: Any) -> None:
    original(*args, **{"dbt_executable": find_binary(), **settings})


def _selected(
    _: Function, select: str, exclude: str, selector: str, project: DbtProject | None, manifest_json: Mapping[str, Any]
) -> set[str]:
    # It is Dagster's default, which also stands beside a selector.
    select = "" if selector and select == SELECT_ALL else select
    return _tools.select(
        manifest_json, select, exclude, selector, Path(project.project_dir if project else os.getcwd())
    )


def _with_skip(marks: Mapping[str, str], original: Function, event: DbtCliEventMessage, *args: object) -> object:
    metadata, reason = original(event, *args), event.raw_event["data"].get("skip_reason")
    return {**metadata, **marks, "skip_reason": reason} if reason else metadata
