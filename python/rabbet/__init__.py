"""Runs rabbet from Python, with the names that dbt's own API has."""

from rabbet._binary import find_binary
from rabbet._errors import CompilationError, DbtDatabaseError, DbtRuntimeError, DbtUsageException, ParsingError
from rabbet._events import EventInfo, EventMsg
from rabbet._record import Record
from rabbet._results import (
    CatalogArtifact,
    FreshnessResult,
    Manifest,
    RunExecutionResult,
    RunResult,
    SourceFreshnessResult,
    Table,
    TimingInfo,
)
from rabbet._runner import dbtRunner, dbtRunnerResult

__all__ = [
    "CatalogArtifact",
    "CompilationError",
    "DbtDatabaseError",
    "DbtRuntimeError",
    "DbtUsageException",
    "EventInfo",
    "EventMsg",
    "FreshnessResult",
    "Manifest",
    "ParsingError",
    "Record",
    "RunExecutionResult",
    "RunResult",
    "SourceFreshnessResult",
    "Table",
    "TimingInfo",
    "dbtRunner",
    "dbtRunnerResult",
    "find_binary",
]
