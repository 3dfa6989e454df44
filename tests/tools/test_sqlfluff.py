import json
import subprocess
import sys

import pytest

UNTIDY = """{{ config(materialized='table') }}

select
    {% for name in ['a', 'b'] -%}
        1 as {{ name }},
    {% endfor -%}
    {{ fare_in_cents('minutes') }} as fare,
    'é'  as spaced
FROM {{ ref('stg_trips') }}
"""


@pytest.fixture
def sqlfluff(project):
    settings = "[sqlfluff]\ntemplater = rabbet\ndialect = duckdb\nrules = LT01, CP01\n[sqlfluff:templater:dbt:context]\nown = 3\n"
    (project / ".sqlfluff").write_text(settings)
    return lambda *arguments: subprocess.run(
        [sys.executable, "-m", "sqlfluff", *arguments], capture_output=True, text=True, check=False
    )


def findings(child):
    files = json.loads(child.stdout)
    return [
        (file["filepath"], it["code"], it["start_line_no"], it["start_line_pos"])
        for file in files
        for it in file["violations"]
    ]


@pytest.mark.parametrize("processes", ["1", "2"])
def test_lint_points_at_the_models_own_lines(project, sqlfluff, processes):
    (project / "models/untidy.sql").write_text(UNTIDY)
    (project / "models/off.sql").write_text("{{ config(enabled=false) }}SELECT  1")
    (project / "snapshots/kept.sql").write_text(
        "{% snapshot kept %}\n{{ config(unique_key='id', strategy='check', check_cols='all') }}\nselect  {{ var('own') }} as id\n{% endsnapshot %}\n"
    )
    assert findings(sqlfluff("lint", "--format", "json", "--processes", processes, ".")) == [
        ("models/untidy.sql", "LT01", 8, 8),
        ("models/untidy.sql", "CP01", 9, 1),
        ("snapshots/kept.sql", "LT01", 3, 7),
    ]


def test_fix_changes_only_what_is_untidy(project, sqlfluff):
    model = project / "models/untidy.sql"
    model.write_text(UNTIDY)
    assert sqlfluff("fix", "models/untidy.sql").returncode == 0
    assert model.read_text() == UNTIDY.replace("'é'  as", "'é' as").replace("FROM", "from")


def test_a_mistake_is_named(project, sqlfluff):
    def lint(text):
        (project / "models/odd.sql").write_text(text)
        return sqlfluff("lint", "models/odd.sql")

    assert "a query in it failed" in str(lint("select 1{{ run_query('select absent') }}\n"))
    assert "no_such_macro" in lint("select {{ no_such_macro() }}\n").stdout
    assert "models/odd.sql:1:8" in lint("select {{ 1 + \n").stderr
    refused = lint("{{ ref('absent') }}")
    assert refused.returncode == 2 and "absent" in refused.stderr and "Traceback" not in refused.stderr
