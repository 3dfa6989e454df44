"""What each command gives back, made from the run's own copies of its artifacts."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, List, TypeVar, Union

from rabbet._record import Record, moment, read


class Manifest(Record):
    """As `manifest.json`: `nodes`, `sources`, `macros` and so on, each by its `unique_id`."""


class CatalogArtifact(Record):
    """As `catalog.json`."""


class Resources:
    """A large manifest is slow to read, so that waits until a script asks for a node."""

    def __init__(self, manifest: bytes) -> None:
        self._text = manifest

    @functools.cached_property
    def by_id(self) -> dict[str, Record]:
        manifest = read(self._text)
        kinds = ("nodes", "sources", "unit_tests", "exposures", "saved_queries", "functions")
        return {unique_id: it for kind in kinds for unique_id, it in manifest.get(kind, {}).items()}


@dataclass(frozen=True)
class TimingInfo:
    name: str
    started_at: datetime
    completed_at: datetime


@dataclass(frozen=True)
class Table:
    """The rows of `show`, with the values that JSON has."""

    column_names: tuple[str, ...]
    rows: list[tuple[Any, ...]]

    @classmethod
    def from_records(cls, records: list[Record]) -> Table:
        return cls(tuple(records[0]) if records else (), [tuple(record.values()) for record in records])


@dataclass(frozen=True)
class NodeResult:
    unique_id: str
    status: str
    message: str | None
    execution_time: float
    adapter_response: dict[str, Any]
    thread_id: str
    timing: list[TimingInfo]
    _resources: Resources = field(repr=False)

    @property
    def node(self) -> Record:
        """As in `manifest.json`."""
        return self._resources.by_id[self.unique_id]


@dataclass(frozen=True)
class RunResult(NodeResult):
    failures: int | None
    compiled_code: str | None
    batch_results: Record | None
    agate_table: Table | None

    @property
    def node(self) -> Record:
        """As in `manifest.json`. An inline query or a macro is not among its nodes, and has only these fields."""
        own = Record(unique_id=self.unique_id, name=self.unique_id.rpartition(".")[2], compiled_code=self.compiled_code)
        return self._resources.by_id.get(self.unique_id, own)


@dataclass(frozen=True)
class SourceFreshnessResult(NodeResult):
    """The times are None if the source could not be measured."""

    max_loaded_at: datetime | None
    snapshotted_at: datetime | None
    age: float | None


Each = TypeVar("Each")


@dataclass(frozen=True)
class ExecutionResult(Generic[Each]):
    results: list[Each]
    elapsed_time: float
    metadata: Record

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[Each]:
        return iter(self.results)

    def __getitem__(self, index: int) -> Each:
        return self.results[index]


@dataclass(frozen=True)
class RunExecutionResult(ExecutionResult[RunResult]):
    args: Record
    generated_at: datetime


@dataclass(frozen=True)
class FreshnessResult(ExecutionResult[SourceFreshnessResult]):
    pass


Result = Union[bool, CatalogArtifact, FreshnessResult, List[str], Manifest, RunExecutionResult, None]


def from_artifacts(command: str, artifacts: Mapping[str, bytes], previews: Mapping[str, Table]) -> Result:
    """`artifacts` are by the names of dbt's classes, and `previews` by `unique_id`."""
    manifest = artifacts.get("WritableManifest", b"{}")
    if command == "parse":
        return Manifest(read(manifest))
    if "Listed" in artifacts:
        return list(read(artifacts["Listed"]))
    if "CatalogArtifact" in artifacts:
        return CatalogArtifact(read(artifacts["CatalogArtifact"]))
    resources = Resources(manifest)
    if "FreshnessResult" in artifacts:
        sources = read(artifacts["FreshnessResult"])
        return FreshnessResult(
            [_freshness(it, resources) for it in sources.results], sources.elapsed_time, sources.metadata
        )
    if "RunExecutionResult" in artifacts:
        run = read(artifacts["RunExecutionResult"])
        results = [_run_result(it, resources, previews.get(it.unique_id)) for it in run.results]
        return RunExecutionResult(results, run.elapsed_time, run.metadata, run.args, moment(run.metadata.generated_at))
    return None


def _node_result(entry: Record, resources: Resources) -> NodeResult:
    return NodeResult(
        unique_id=entry.unique_id,
        status=entry.status,
        message=entry.get("message") or entry.get("error"),
        execution_time=entry.get("execution_time", 0.0),
        adapter_response=dict(entry.get("adapter_response", {})),
        thread_id=entry.get("thread_id", ""),
        timing=[TimingInfo(it.name, moment(it.started_at), moment(it.completed_at)) for it in entry.get("timing", [])],
        _resources=resources,
    )


def _run_result(entry: Record, resources: Resources, preview: Table | None) -> RunResult:
    return RunResult(
        **vars(_node_result(entry, resources)),
        failures=entry.failures,
        compiled_code=entry.compiled_code,
        batch_results=entry.batch_results,
        agate_table=preview,
    )


def _freshness(entry: Record, resources: Resources) -> SourceFreshnessResult:
    is_measured = "max_loaded_at" in entry
    return SourceFreshnessResult(
        **vars(_node_result(entry, resources)),
        max_loaded_at=moment(entry.max_loaded_at) if is_measured else None,
        snapshotted_at=moment(entry.snapshotted_at) if is_measured else None,
        age=entry.get("max_loaded_at_time_ago_in_s"),
    )
