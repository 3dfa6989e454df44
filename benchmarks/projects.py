"""The generated projects that the benchmark runs. The same size gives the same files."""

import json
from pathlib import Path

MACROS = """\
{% macro bucketed(column, edges) -%}
  case {% for edge in edges %}when {{ column }} < {{ edge }} then {{ loop.index }} {% endfor %}else 0 end
{%- endmacro %}

{% macro fingerprint(columns) %}{{ return(adapter.dispatch('fingerprint')(columns)) }}{% endmacro %}
{% macro default__fingerprint(columns) -%}
  {% set texts = [] -%}
  {% for column in columns %}{% do texts.append(dbt.safe_cast(column, dbt.type_string())) %}{% endfor -%}
  {{ dbt.hash(dbt.concat(texts)) }}
{%- endmacro %}
"""

STEP = """\
{{ config(materialized='KIND') }}
select
    own.id,
    (own.reading + other.reading) / 2 as reading,
    {{ bucketed('own.reading', [10, 50, var('high', 90)]) }} as band,
    {{ fingerprint(['own.id', 'other.reading']) }} as fingerprint
from {{ ref('FIRST') }} own
join {{ ref('SECOND') }} other on other.id = own.id
"""

INCREMENTAL = """\
{{ config(materialized='incremental', incremental_strategy='merge', unique_key='id', skip_merge_on_empty_source=true) }}
select * from {{ ref('readings') }}
{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}
"""

# Every model asks for all the settings, and each setting rebuilds the table that it is looked up in.
SETTINGS_MACROS = """\
{% macro site_defaults() %}
  {% set sites = {} %}
  {% for site in range(20) %}{% do sites.update({'site_' ~ site: {'limit': site * 5, 'unit': 'c'}}) %}{% endfor %}
  {{ return(sites) }}
{% endmacro %}

{% macro setting(name) %}
  {% set rows = [] %}
  {% for site, values in site_defaults().items() %}
    {% for key, value in values.items() %}{% do rows.append({'name': site ~ '.' ~ key, 'value': value}) %}{% endfor %}
  {% endfor %}
  {{ return(var(name, (rows | selectattr('name', 'eq', name) | first).value)) }}
{% endmacro %}

{% macro settings() %}
  {% set all = {} %}
  {% for site in range(20) %}{% do all.update({site: setting('site_' ~ site ~ '.limit')}) %}{% endfor %}
  {{ return(all) }}
{% endmacro %}

{% macro site_columns(limits) -%}
  {% for site, limit in limits.items() -%}
    {{ bucketed(this.name ~ '.reading', [limit, limit * 2]) }} as site_{{ site }},
    {{ fingerprint([this.name ~ '.id', site | string]) }} as key_{{ site }}{{ ',' if not loop.last }}
  {% endfor -%}
{% endmacro %}
"""

BY_SITE = """\
{% set limits = settings() %}
{{ config(tags=['limit_' ~ limits[NUMBER % 20]]) }}
select {{ site_columns(limits) }} from {{ ref('readings') }} {{ this.name }}
"""

STAGES = 4
MODELS_IN_A_FOLDER = 25


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def seed(folder: Path, rows: int) -> None:
    """A project of one seed."""
    write(folder / "dbt_project.yml", "name: sensors\nprofile: sensors\n")
    lines = (f"{row},{row * 37 % 100}.5,2025-03-{row % 28 + 1:02},site {row % 40}\n" for row in range(rows))
    write(folder / "seeds/readings.csv", "id,reading,taken_on,site\n" + "".join(lines))


def pipeline(folder: Path, models: int) -> None:
    """Stages of views and tables. Each model joins two of the stage before, and has two tests."""
    seed(folder, 100)
    write(folder / "macros/readings.sql", MACROS)
    width = max(models // STAGES, 1)
    for start in range(0, models, MODELS_IN_A_FOLDER):
        numbers = range(start, min(start + MODELS_IN_A_FOLDER, models))
        for number in numbers:
            stage = number // width
            inputs = [f"step_{(stage - 1) * width + number * k % width}" if stage else "readings" for k in (1, 7)]
            sql = STEP.replace("KIND", "table" if stage % 2 else "view")
            sql = sql.replace("FIRST", inputs[0]).replace("SECOND", inputs[1])
            write(folder / f"models/from_{start}/step_{number}.sql", sql)
        key = {"name": "id", "description": "One for each reading.", "data_tests": ["not_null", "unique"]}
        properties = {"models": [{"name": f"step_{number}", "columns": [key]} for number in numbers]}
        write(folder / f"models/from_{start}/properties.yml", json.dumps(properties, indent=1))


def incrementals(folder: Path, models: int) -> None:
    """Merging models over one seed, with the skip flag, which dbt-core ignores."""
    seed(folder, 1000)
    for number in range(models):
        write(folder / f"models/latest_{number}.sql", INCREMENTAL)


def macro_heavy(folder: Path, models: int) -> None:
    """Models that are all macros. Their settings are the same in each, and their columns name the model."""
    seed(folder, 100)
    write(folder / "macros/readings.sql", MACROS)
    write(folder / "macros/settings.sql", SETTINGS_MACROS)
    for number in range(models):
        write(folder / f"models/by_site_{number}.sql", BY_SITE.replace("NUMBER", str(number)))
