"""Turns a statement of Redshift's into one of Postgres's, or into an error if Redshift would refuse it."""

import hashlib
import json
import re

FLAGS = re.IGNORECASE | re.DOTALL
STRING_OR_COMMENT = re.compile(r"""'(?:[^'\\]|\\.|'')*'|\$(\w*)\$.*?\$\1\$|"(?:[^"]|"")*"|--[^\n]*|/\*.*?\*/""", re.DOTALL)
NAME = r'(?:"(?:[^"]|"")*"|\w+)(?:\.(?:"(?:[^"]|"")*"|\w+))*'

# What Postgres has, and Redshift's documentation says that it lacks.
LACKING = {
    "discard": r"^discard\b",
    "a savepoint": r"^(savepoint|release)\b|^rollback to\b",
    "copy from the client": r"^copy\b",
    "an anonymous block": r"^do\b",
    "an index": r"^create (unique )?index\b",
    "set session characteristics": r"^set session characteristics\b",
    "values as a table": r"\bfrom\s*\(\s*values\b",
    "on conflict": r"\bon conflict\b",
    "is distinct from": r"\bis (not )?distinct from\b",
    "distinct on": r"\bdistinct on\b",
    "a filter on an aggregate": r"\)\s*filter\s*\(",
    "an alias for the table of a merge or a delete": rf"^(merge into|delete from) {NAME} (?!using\b|where\b)\w+",
    "a merge without both clauses": r"^merge\b(?!.*when matched.*when not matched)",
    "alter view": r"^alter view\b",
    "alter column, but for a varchar": r"\balter column \S+ type (?!varchar|character varying)",
    "several changes in one alter table": r"^alter table\b.*,\s*(add|drop) column\b",
    "a comment on a materialized view": r"^comment on materialized\b",
    "that function": r"\b(string_agg|array_agg|pg_advisory\w+|to_regclass|generate_series|jsonb?_agg)\s*\(",
    "a Postgres array": r"\barray\s*\[",
    "pg_matviews": r"\bpg_matviews\b",
}
REWRITES = [
    (r"^(begin|start transaction)\b", r"\1 isolation level repeatable read"),
    (r"^set query_group\b", "set redshift.query_group"),
    (r"^(show|reset) query_group\b", r"\1 redshift.query_group"),
    (r"\b(dateadd|datediff)\s*\(\s*(\w+)\s*,", r"redshift.\1('\2',"),
    (r"\b(getdate|len|pg_get_late_binding_view_cols)\s*\(", r"redshift.\1("),
    (r"\bnvl\s*\(", "coalesce("),
    (r"\blistagg\s*(\((?:[^()]|\([^()]*\))*)\)(?:\s*within group\s*\(([^()]*)\))?", r"string_agg\1 \2)"),
    (r'\binformation_schema\."?(columns|views)\b"?', r"redshift.standard_\1"),
    (r"\b(?:pg_catalog\.)?(pg_views|svv_\w+|sys_query_detail)\b(?!\.)", r"redshift.\1"),
    (r"\bpg_(class|attribute)\b(?!\.)(?=.*\battisdistkey\b)", r"redshift.pg_\1"),
    (r"(\battisdistkey\b.*?)(?<!\.)\bpg_class\b(.*?)\bpg_attribute\b", r"\1redshift.pg_class\2redshift.pg_attribute"),
    (r"\b(to|from) (group|role) ", r"\1 "),
    (r", (group|role) ", ", "),
]
STORAGE = {
    "backup": r"\bbackup (yes|no)\b",
    "diststyle": r"\bdiststyle (\w+)",
    "distkey": r"\bdistkey\s*\(([^)]*)\)",
    "sort_type": r"\b(compound|interleaved) (?=sortkey)",
    "sortkey": r"\bsortkey\s*\(([^)]*)\)",
    "auto_refresh": r"\bauto refresh (yes|no)\b",
}
CLAUSE = r"$|[),;]|(?:where|group|order|limit|union|except|intersect|join|left|right|inner|cross|full|on)\b"
# Redshift's names have up to 127 bytes, and Postgres's 63. These are the long names, by the short ones that stand for them.
LONG_NAMES: dict[bytes, bytes] = {}


def shortened(found: re.Match[str]) -> str:
    short = "long_" + hashlib.md5(found[0].encode()).hexdigest()
    LONG_NAMES[short.encode()] = found[0].encode()
    return short


def with_aliases(code: str) -> str:
    """Postgres 15 wants a name for each subquery that is read as a table."""
    for found in reversed(list(re.finditer(r"\b(?:from|join) \( ?select\b", code, FLAGS))):
        depth = 0
        for bracket in re.compile(r"[()]").finditer(code, found.start()):
            depth += 1 if bracket[0] == "(" else -1
            if depth == 0:
                if re.match(CLAUSE, code[bracket.end() :].lstrip(), FLAGS):
                    code = f"{code[: bracket.end()]} as unnamed_{found.start()} {code[bracket.end() :]}"
                break
    return code


def quoted(text: str) -> str:
    return f"$redshift${text}$redshift$"


def translate(sql: str, may_commit: bool) -> str:
    strings: list[str] = []

    def hide(found: re.Match[str]) -> str:
        if found[0].startswith('"'):
            return found[0]
        if found[0].startswith(("--", "/*")):
            return " "
        strings.append(found[0])
        return f"\0{len(strings) - 1}\0"

    sql = re.sub(r"""(?<=["'])\w{64,127}(?=["'])""", shortened, sql)
    code = re.sub(r"\s+", " ", STRING_OR_COMMENT.sub(hide, sql)).strip().rstrip("; ")
    for feature, pattern in LACKING.items():
        if re.search(pattern, code, FLAGS):
            return f"select redshift.refuse({quoted(feature)})"
    for pattern, replacement in REWRITES:
        code = re.sub(pattern, replacement, code, flags=FLAGS)
    if may_commit and re.match(r"truncate\b", code, FLAGS):
        code += "; commit; begin"
    return re.sub(r"\0(\d+)\0", lambda found: strings[int(found[1])], with_own_objects(with_aliases(code)))


def with_own_objects(code: str) -> str:
    """The catalog's procedures keep what Postgres has no place for."""
    if late := re.fullmatch(rf"create (?:or replace )?view ({NAME}) as (.*) with no schema binding", code, FLAGS):
        return f"call redshift.create_late_view({quoted(late[1])}, {quoted(late[2])})"
    if changed := re.fullmatch(rf"alter materialized view ({NAME}) auto refresh (yes|no)", code, FLAGS):
        return f"call redshift.set_storage({quoted(changed[1])}, '{json.dumps({'auto_refresh': changed[2].lower()})}')"
    if commented := re.fullmatch(rf"comment on view ({NAME}) is (.*)", code, FLAGS):
        return f"call redshift.comment_on_view({quoted(commented[1])}, {commented[2]})"
    created = re.match(rf"create (?:table|materialized view|temp\w* table) ({NAME})", code, FLAGS)
    head, separator, query = code.partition(" as (")
    storage = {}
    for setting, pattern in STORAGE.items() if created else ():
        if found := re.search(pattern, head, FLAGS):
            storage[setting] = re.sub(r'[\s"]', "", found[1]).lower()
            head = head.replace(found[0], " ")
    if not (created and storage):
        return code
    creation = quoted(head + separator + query)
    return f"call redshift.create_stored({creation}, {quoted(created[1])}, '{json.dumps(storage)}')"
