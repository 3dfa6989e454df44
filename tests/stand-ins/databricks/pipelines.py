"""Materialized views and streaming tables. Each is a table here, which is written when its pipeline would run."""

from collections.abc import Callable

from catalog import Pipeline, Relation
from definitions import alter, declared_columns, name_of, need, read_clauses
from storage import Storage
from syntax import NAME, PIPELINE, PIPELINE_KIND, SCHEDULE, find, match, replace


def type_of(kind: str) -> str:
    return "_".join(kind.upper().split())


def shown(schedule: str) -> str:
    """As `describe` gives it."""
    if parts := match("schedule cron ('x*')(?: at time zone ('x*'))?", schedule):
        return "CRON {} AT TIME ZONE {}".format(parts[0], parts[1] or "'Etc/UTC'")
    if parts := match(r"trigger on update at most every interval (\d+) (second|minute)s?", schedule):
        seconds = int(parts[0]) * (60 if parts[1].lower() == "minute" else 1)
        return f"TRIGGER ON UPDATE AT MOST EVERY INTERVAL {seconds} SECONDS"
    return " ".join(schedule.upper().removeprefix("SCHEDULE").split())


def batch(query: str) -> str:
    return replace("(from) stream ", query, lambda word: f"{word} ")


def create(storage: Storage, verb: str, kind: str, target: str, columns: str, clauses: str, query: str) -> None:
    name, is_stream = name_of(target), type_of(kind) == "STREAMING_TABLE"
    need(verb.lower() in ("", "refresh" if is_stream else "replace"), f"[PARSE_SYNTAX_ERROR] near '{verb}'")
    need(is_stream == (batch(query) != query), "only a streaming table reads a stream, and it must")
    table = Relation(declared_columns(storage, columns) if columns else storage.columns(batch(query)), type_of(kind))
    read_clauses(table, clauses)
    table.pipeline = Pipeline(query, next((shown(it) for (it,) in find(f"({SCHEDULE})", clauses)), "MANUAL"))
    if old := storage.relations.get(name):
        need(verb and old.type == table.type, f"[TABLE_OR_VIEW_ALREADY_EXISTS] {target}")
        need(old.partitions == table.partitions, f"the partitions of {target} cannot change")
        table.grants, table.tags = old.grants, old.tags
    run(storage, target, table)


def run(storage: Storage, target: str, table: Relation) -> None:
    """A streaming table keeps its rows, and takes those that it lacks."""
    assert table.pipeline
    rows = batch(table.pipeline.query)
    if table.type == "STREAMING_TABLE" and name_of(target) in storage.relations:
        rows = f"select * from ({rows}) union select * from {target}"
    storage.write(name_of(target), table, f"select * from ({rows})")


def held(storage: Storage, kind: str, target: str) -> Relation:
    table = storage.held(name_of(target))
    need(table.type == type_of(kind), f"[WRONG_COMMAND_FOR_OBJECT_TYPE] {target} is a {table.type}")
    return table


def change(storage: Storage, kind: str, target: str, words: str) -> None:
    pipeline = held(storage, kind, target).pipeline
    assert pipeline
    if parts := match(f"(add|alter|drop) ({SCHEDULE}|schedule)", words):
        need((parts[0].lower() == "add") == (pipeline.schedule == "MANUAL"), f"{target} is {pipeline.schedule}")
        pipeline.schedule = shown(parts[1]) or "MANUAL"
    else:
        need(match("(set tags|set row filter|drop row filter|alter column) ?.*", words), "[PARSE_SYNTAX_ERROR]")
        alter(storage, target, words, is_pipeline=True)


def drop(storage: Storage, kind: str, target: str) -> None:
    if name_of(target) in storage.relations:
        held(storage, kind, target)
        storage.forget(name_of(target))


PIPELINES: dict[str, Callable[..., None]] = {
    PIPELINE: create,
    f"refresh ({PIPELINE_KIND}) ({NAME})": lambda storage, kind, it: run(storage, it, held(storage, kind, it)),
    f"alter ({PIPELINE_KIND}) ({NAME}) (.*)": change,
    f"drop (materialized view) if exists ({NAME})": drop,
}
