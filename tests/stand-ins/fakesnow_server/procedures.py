"""Python procedures. Their code really runs, against an imitation of the few parts of Snowpark that a model needs."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

BODY = r"(\$\$.*\$\$|'(?:[^'\\]|\\.|'')*')"
# The clauses, and then the code.
DEFINITION = rf"\s*(returns\s.*?)\s+as\s*{BODY}"
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def text_of(body: str) -> str:
    if body.startswith("$$"):
        return body[2:-2]
    return re.sub(r"\\(.)|'(')", lambda it: it[2] or ESCAPES.get(it[1], it[1]), body[1:-1], flags=re.DOTALL)


def plain(clauses: str) -> str:
    """The same text for any spacing, and any letter case."""
    return re.sub(r"\s*([(),=])\s*", r"\1", " ".join(clauses.lower().split()))


@dataclass
class Frame:
    """It serves as its own writer."""

    run: Callable[[str], object]
    select: str
    saving: str = "errorifexists"

    def filter(self, condition: str) -> "Frame":
        return Frame(self.run, f"select * from ({self.select}) where {condition}")

    @property
    def write(self) -> "Frame":
        return self

    def mode(self, saving: str) -> "Frame":
        return Frame(self.run, self.select, saving)

    def save_as_table(self, name: str, table_type: str = "") -> None:
        self.run(f"create {'or replace' if self.saving == 'overwrite' else ''} {table_type} table {name} as ({self.select})")


@dataclass
class Snowpark:
    run: Callable[[str], object]

    def table(self, name: str) -> Frame:
        return Frame(self.run, f"select * from {name}")


def call(clauses: str, body: str, run: Callable[[str], object]) -> None:
    names: dict[str, Any] = {}
    exec(text_of(body), names)  # noqa: S102 (running the model is the point)
    names[re.findall(r"handler='(\w+)'", plain(clauses))[0]](Snowpark(run))
