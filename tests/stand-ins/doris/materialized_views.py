"""Asynchronous materialized views. A refresh does its work only when its task is asked for a second time."""

import re
from dataclasses import dataclass

import pymysql  # type: ignore[import-untyped,unused-ignore]
from rules import TABLE, TEXT, literal, need, rule, run_aside, together
from tables import CLAUSES, Definition, Table, of_kind, tables


@dataclass
class Task:
    view: str
    status: str = "PENDING"
    error: str = ""

    def advance(self) -> None:
        table = tables.get(self.view)
        if self.status == "PENDING":
            self.status = "RUNNING"
        elif self.status == "RUNNING" and table and table.definition:
            try:
                run_aside(together(f"delete from {self.view}", f"insert into {self.view} {table.definition.query}"))
                self.status = "SUCCESS"
            except pymysql.Error as error:
                self.status, self.error = "FAILED", str(error)


tasks: list[Task] = []


@rule(rf"create materialized view ({TABLE})({CLAUSES}) as (.*)")
def create(found: re.Match[str]) -> str:
    name, clauses, query = found.groups()
    need(name not in tables, f"{name} already exists")
    run_aside(f"create table {name} as select * from ({query}) as rows_to_come limit 0")
    tables[name] = Table(definition=Definition(query, re.findall(f"comment ({TEXT})", clauses)[-1]))
    if "build deferred" not in clauses:
        tasks.append(Task(name))
    return "do 0"


@rule(rf"refresh (materialized view) ({TABLE}) (auto|complete)")
def refresh(found: re.Match[str]) -> str:
    of_kind(found[1], found[2])
    tasks.append(Task(found[2]))
    return "do 0"


@rule(rf"show create (materialized view) ({TABLE})")
def show(found: re.Match[str]) -> str:
    definition = of_kind(found[1], found[2]).definition
    assert definition
    return f"select 'v', {literal(f'CREATE MATERIALIZED VIEW v COMMENT {definition.comment}')}"


@rule(r"select (.*) from tasks\('type'='mv'\) where MvDatabaseName = '(.*)' and MvName = '(.*)' order by .*")
def listing(found: re.Match[str]) -> str:
    rows = ["select 0 as TaskId, '' as Status, '' as ErrorMsg, '' as LastQueryId"]
    for number, task in enumerate(tasks, 1):
        if task.view == f"`{found[2]}`.`{found[3]}`":
            task.advance()
            rows.append(f"select {number}, '{task.status}', {literal(task.error)}, ''")
    return f"select {found[1]} from ({' union all '.join(rows)}) as tasks where TaskId order by TaskId desc"


@rule(r"select sleep\(\d+\)")
def sleep(_: re.Match[str]) -> str:
    return "select 0"
