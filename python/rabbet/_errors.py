from __future__ import annotations


class DbtUsageException(Exception):
    """The arguments are wrong."""


class DbtRuntimeError(RuntimeError):
    """The command could not run. A node's failure is a result, and no exception."""


class ParsingError(DbtRuntimeError):
    pass


class CompilationError(DbtRuntimeError):
    pass


class DbtDatabaseError(DbtRuntimeError):
    pass


HEADINGS = {"Parsing Error": ParsingError, "Compilation Error": CompilationError, "Database Error": DbtDatabaseError}


def from_message(message: str) -> DbtRuntimeError:
    return next((kind for heading, kind in HEADINGS.items() if message.startswith(heading)), DbtRuntimeError)(message)
