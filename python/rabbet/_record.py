from __future__ import annotations

import json
from datetime import datetime
from typing import Any, Dict, NoReturn


class Record(Dict[str, Any]):
    """An object of dbt's JSON, whose keys are attributes too. It is read-only, since rabbet would not see a change."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"`{name}` is not supported: rabbet has only the fields of dbt's JSON") from None

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("Changing this is not supported, as rabbet reads the project for each call. See `to_dict()`.")

    __setattr__ = __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[type[Record], tuple[dict[str, Any]]]:
        return type(self), (dict(self),)

    def to_dict(self) -> dict[str, Any]:
        """A copy that can be changed."""
        return dict(json.loads(json.dumps(self)))


def read(text: str | bytes) -> Any:
    return json.loads(text, object_hook=Record)


def moment(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("Z", "+00:00"))
