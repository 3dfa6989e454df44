from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from rabbet._record import Record, moment, read


@dataclass(frozen=True)
class EventInfo:
    name: str
    code: str
    msg: str
    level: str
    invocation_id: str
    pid: int
    thread: str
    ts: datetime
    extra: dict[str, str]
    category: str


@dataclass(frozen=True)
class EventMsg:
    """A line of the JSON log."""

    info: EventInfo
    data: Record

    @classmethod
    def from_line(cls, line: str) -> EventMsg:
        event = read(line)
        return cls(EventInfo(**{**event.info, "ts": moment(event.info.ts)}), event.data)
