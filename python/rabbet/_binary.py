from __future__ import annotations

import functools
import os
from importlib import metadata

from rabbet._errors import DbtRuntimeError


@functools.lru_cache(maxsize=None)
def find_binary() -> str:
    """The path of the binary that was installed with this package, whatever PATH says."""
    for file in metadata.files("rabbet") or []:
        if file.name in ("rabbet", "rabbet.exe"):
            return os.path.abspath(file.locate())
    raise DbtRuntimeError("The package rabbet has no binary. Install its wheel again.")
