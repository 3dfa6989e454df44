"""Statements that create, change and drop relations, held to the rules that Databricks documents for them."""

import json
import time
from collections.abc import Callable

from catalog import Column, Key, Name, Relation
from storage import CHECK, Storage, conditions, printed
from syntax import LIST, MASK, NAME, PAIRS, ROW_FILTER, TEXT, WORD, RefusedError, find, match, names, pairs, replace
from syntax import text as text_of

WIDENINGS = {("int", "bigint"), ("int", "double"), ("float", "double"), ("int", "decimal(12,2)")}


def name_of(sql: str) -> Name:
    return tuple(names(sql.lower()))


def policy(function: str, inputs: str) -> tuple[str, str]:
    return ".".join(name_of(function)), ",".join(names(inputs))


def need(condition: object, complaint: str) -> None:
    if not condition:
        raise RefusedError(complaint)


def declared_columns(storage: Storage, sql: str) -> list[Column]:
    """Reads `name type [not null] [comment …] [mask …], …`."""
    columns = []
    for word, data_type, not_null, words, function, inputs in find(
        rf"({WORD}) (\w+(?:\([\d,\s]+\)|<[^`]*>)?)( not null)?(?: comment ({TEXT}))?(?:{MASK})?", sql
    ):
        (typed,) = storage.columns(f"select cast(null as {data_type}) as {word}")
        mask = policy(function, inputs) if function else None
        columns.append(Column(typed.name, typed.type, bool(not_null), text_of(words) or None, mask=mask))
    return columns


def read_clauses(relation: Relation, clauses: str) -> None:
    for (comment,) in find(f"comment ({TEXT})", clauses):
        relation.comment = text_of(comment)
    for (properties,) in find(f"tblproperties ({PAIRS})", clauses):
        relation.properties |= pairs(properties)
    for (partitions,) in find(f"partitioned by ({LIST})", clauses):
        relation.partitions = names(partitions)
    for function, inputs in find(ROW_FILTER, clauses):
        relation.row_filter = policy(function, inputs)
    for (keys,) in find(f"cluster by ({LIST}|auto|none)", clauses):
        need(not relation.partitions, "[SPECIFY_CLUSTER_BY_WITH_PARTITIONED_BY_IS_NOT_ALLOWED]")
        relation.properties["clusterByAuto"] = str(keys == "auto").lower()
        relation.properties["clusteringColumns"] = json.dumps([[it] for it in names(keys)] if "(" in keys else [])


def create_table(storage: Storage, target: str, columns: str, clauses: str, select: str) -> None:
    """A table that is replaced keeps its history, grants, tags, masks and row filter."""
    name = name_of(target)
    table = Relation(declared_columns(storage, columns) if columns else storage.columns(select))
    if old := storage.relations.get(name):
        need(old.type == "MANAGED", f"[UNSUPPORTED_FEATURE.TABLE_OPERATION] {printed(name)} is a {old.type}")
        table.history, table.grants, table.tags, table.row_filter = [*old.history], old.grants, old.tags, old.row_filter
        for column in table.columns:
            column.mask = column.mask or (old.column(column.name) or column).mask
    read_clauses(table, clauses)
    storage.write(name, table, select, "CREATE OR REPLACE TABLE AS SELECT" if select else "CREATE TABLE")


def create_new_table(storage: Storage, target: str, columns: str, clauses: str) -> None:
    need(name_of(target) not in storage.relations, f"[TABLE_OR_VIEW_ALREADY_EXISTS] {target}")
    create_table(storage, target, columns, clauses, "")


def clone(storage: Storage, target: str, original: str) -> None:
    old, table = storage.relations.get(name_of(target)), storage.draft(name_of(original))
    need(not old or old.type == "MANAGED_SHALLOW_CLONE", "only a shallow clone can be replaced by one")
    table.type, table.history, table.grants = "MANAGED_SHALLOW_CLONE", [*old.history] if old else [], set()
    storage.write(name_of(target), table, f"select * from {original}", "CLONE")


def create_view(storage: Storage, target: str, columns: str, clauses: str, select: str) -> None:
    old, view = storage.relations.get(name_of(target)), Relation(storage.columns(select), "VIEW", definition=select)
    need(not old or old.definition, f"[EXPECT_VIEW_NOT_TABLE] {target}")
    for column, (_, comment) in zip(view.columns, find(f"({WORD})(?: comment ({TEXT}))?", columns), strict=False):
        column.comment = text_of(comment) if comment else None
    read_clauses(view, clauses)
    storage.register(name_of(target), view)


def drop(storage: Storage, kind: str, target: str) -> None:
    if old := storage.relations.get(name_of(target)):
        need((kind == "view") == bool(old.definition), f"[WRONG_COMMAND_FOR_OBJECT_TYPE] {target}")
        need(old.type != "MATERIALIZED_VIEW", f"[WRONG_COMMAND_FOR_OBJECT_TYPE] {target}")
        storage.forget(name_of(target))


def drop_schema(storage: Storage, schema: str) -> None:
    storage.run(f"drop schema if exists {schema} cascade")
    storage.relations = {name: it for name, it in storage.relations.items() if name[:2] != name_of(schema)}


def rename(storage: Storage, source: str, target: str) -> None:
    need(name_of(target) not in storage.relations, f"[TABLE_OR_VIEW_ALREADY_EXISTS] {target}")
    need(not storage.held(name_of(source)).pipeline, f"{source} cannot be renamed")
    storage.register(name_of(target), storage.held(name_of(source)))
    storage.forget(name_of(source))


def alter(storage: Storage, target: str, change: str, *, is_pipeline: bool = False) -> None:
    name, relation = name_of(target), storage.draft(name_of(target))
    need(is_pipeline or not relation.pipeline, f"[WRONG_COMMAND_FOR_OBJECT_TYPE] {target}")
    before = shape(relation)
    if parts := match(f"alter column ({WORD}) (.*)", change):
        alter_column(relation, names(parts[0])[0], parts[1])
    elif parts := match(r"add columns \((.*)\)", change) or match("add column (.*)", change):
        relation.columns += declared_columns(storage, parts[0])
    elif parts := match(f"drop columns ({LIST})", change):
        need(relation.properties.get("delta.columnMapping.mode") == "name", "[DELTA_UNSUPPORTED_DROP_COLUMN]")
        need(not any(it.tags for it in relation.columns if it.name in names(parts[0])), "[CANNOT_DROP_TAGGED_COLUMN]")
        relation.columns = [it for it in relation.columns if it.name not in names(parts[0])]
    elif parts := match(f"add constraint ({WORD}) (.*)", change):
        add_constraint(storage, name, relation, name_of(parts[0])[0], parts[1])
    elif parts := match(f"drop constraint if exists ({WORD})(?: cascade)?", change):
        relation.keys.pop(name_of(parts[0])[0], None)
        relation.properties.pop(CHECK + name_of(parts[0])[0], None)
    elif parts := match(f"set tags ({PAIRS})", change):
        relation.tags |= pairs(parts[0])
    elif parts := match(rf"unset tblproperties \(({TEXT})\)", change):
        del relation.properties[text_of(parts[0])]
    elif parts := match(r"as (.*)", change):
        relation.definition, relation.columns, relation.created_at = parts[0], storage.columns(parts[0]), time.time()
    elif change == "drop row filter":
        relation.row_filter = None
    else:
        need(match("(set tblproperties|set row filter|cluster by) .*", change), f"the stand-in cannot {change}")
        read_clauses(relation, replace("set row", change, lambda: "with row"))
    if relation.definition:
        storage.register(name, relation)
    elif shape(relation) != before:
        storage.rewrite(name, relation)
    else:
        relation.commit("SET TBLPROPERTIES")
        storage.relations[name] = relation


def shape(table: Relation) -> object:
    return [(column.name, column.type) for column in table.columns], conditions(table)


def alter_column(relation: Relation, name: str, change: str) -> None:
    column = relation.column(name)
    if column is None:
        raise RefusedError(f"[UNRESOLVED_COLUMN] {name}")
    if change.endswith("not null"):
        column.not_null = change.startswith("set")
    elif parts := match(f"comment ({TEXT})", change):
        column.comment = text_of(parts[0])
    elif parts := match("type (.*)", change):
        widens = relation.properties.get("delta.enableTypeWidening") == "true" and (column.type, parts[0]) in WIDENINGS
        need(widens, "[DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP]")
        column.type = parts[0]
    elif parts := match(f"set tags ({PAIRS})", change):
        column.tags |= pairs(parts[0])
    elif parts := match(rf"unset tags \(({TEXT})\)", change):
        column.tags.pop(text_of(parts[0]))
    elif parts := match(f"set{MASK}", change):
        column.mask = policy(*parts)
    else:
        need(change == "drop mask", f"the stand-in cannot {change}")
        column.mask = None


def add_constraint(storage: Storage, owner: Name, table: Relation, name: str, clause: str) -> None:
    keys = [key for other, it in storage.relations.items() if other[:2] == owner[:2] for key in it.keys]
    need(name not in keys and CHECK + name not in table.properties, f"[CONSTRAINT_ALREADY_EXISTS] {name}")
    if parts := match(r"check \((.*)\)", clause):
        need(not table.row_filter and not any(it.mask for it in table.columns), "[CHECK_CONSTRAINT_UNSUPPORTED]")
        table.properties[CHECK + name] = parts[0]
    elif parts := match(f"primary key ({LIST}).*", clause):
        need(
            all(it.not_null for it in table.columns if it.name in names(parts[0])),
            "a primary key has a nullable column",
        )
        table.keys[name] = Key(names(parts[0]))
    elif parts := match(f"foreign key ({LIST}) references ({NAME}).*", clause):
        need(storage.held(name_of(parts[1])).keys, f"{parts[1]} has no primary key")
        table.keys[name] = Key(names(parts[0]), name_of(parts[1]))
    else:
        raise RefusedError(f"the stand-in cannot add {clause}")


def comment(storage: Storage, target: str, column: str, words: str) -> None:
    relation = storage.held(name_of(target))
    if column:
        alter_column(relation, names(column)[0], f"comment {words}")
    else:
        relation.comment = text_of(words)


def grant(storage: Storage, verb: str, privilege: str, target: str, grantee: str) -> None:
    grants = storage.held(name_of(target)).grants
    (grants.add if verb == "grant" else grants.discard)((names(grantee)[0], privilege.upper()))


DEFINITIONS: dict[str, Callable[..., None]] = {
    f"create or replace table ({NAME}) shallow clone ({NAME})": clone,
    rf"create or replace table ({NAME}) (?:\((.*)\) )?using delta(.*?)(?: as (.*))?": create_table,
    rf"create table ({NAME}) \((.*)\) using delta(.*)": create_new_table,
    rf"create or replace view ({NAME})(?: ({LIST}))?(.*?) as (.*)": create_view,
    f"drop (table|view) if exists ({NAME})": drop,
    "drop schema if exists (.*) cascade": drop_schema,
    f"alter (?:table|view) ({NAME}) rename to ({NAME})": rename,
    f"alter (?:table|view) ({NAME}) (.*)": alter,
    rf"comment on (?:table|view|column) ({NAME})(?:\.({WORD}))? is ({TEXT})": comment,
    f"(grant|revoke) ([a-z ]+) on ({NAME}) (?:to|from) ({WORD})": grant,
    f"optimize ({NAME}).*": lambda storage, target: storage.held(name_of(target)).commit("OPTIMIZE"),
}
