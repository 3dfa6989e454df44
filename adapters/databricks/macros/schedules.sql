{# When Databricks refreshes a materialized view or a streaming table. #}

{# The config's clause, or an empty text. #}
{% macro databricks_schedule() %}
  {% set given = config.get('schedule') %}
  {% if not given %}{% do return('') %}{% endif %}
  {% set modes = ['cron', 'every', 'on_update'] | select('in', given.items() | selectattr(1) | map('first') | list) | list if given is mapping else [] %}
  {% set problem =
    'must have just one of `cron`, `every` and `on_update`' if modes | length != 1
    else 'takes `time_zone_value` only with `cron`' if given.get('time_zone_value') and modes != ['cron']
    else 'takes `at_most_every` only with `on_update`' if given.get('at_most_every') and modes != ['on_update'] %}
  {% if problem %}{% do exceptions.raise_compiler_error('`schedule` ' ~ problem) %}{% endif %}
  {% if modes == ['cron'] %}
    {% set zone = given.get('time_zone_value') %}
    {% do return('schedule cron ' ~ rabbet_literal(given.cron) ~ (' at time zone ' ~ rabbet_literal(zone) if zone else '')) %}
  {% elif modes == ['every'] %}
    {% do return('schedule every %s %ss' % databricks_period(given.every, ['hour', 'day', 'week'])) %}
  {% elif given.get('at_most_every') %}
    {% set seconds = {'second': 1, 'minute': 60, 'hour': 3600, 'day': 86400, 'week': 604800} %}
    {% set count, unit = databricks_period(given.at_most_every, seconds | list) %}
    {% do return('trigger on update at most every interval %s seconds' % (count * seconds[unit])) %}
  {% endif %}
  {% do return('trigger on update') %}
{% endmacro %}

{# Reads a text such as `2 HOURS` as a count and a unit. #}
{% macro databricks_period(text, units) %}
  {% set found = modules.re.fullmatch('(\\d+)\\s+(%s)s?' % units | join('|'), text | string | trim | lower) %}
  {% if not found %}
    {% do exceptions.raise_compiler_error('`%s` in `schedule` must be a number and one of: %s' % (text, units | join(', '))) %}
  {% endif %}
  {% do return((found.group(1) | int, found.group(2))) %}
{% endmacro %}

{# What follows `alter`, given the schedule as `describe` shows it. That names UTC where the config names no zone. #}
{% macro databricks_schedule_changes(shown) %}
  {% set wanted, held, forms = databricks_schedule(), '' if shown in [none, 'MANUAL'] else shown, [] %}
  {% for text in [wanted, held] %}
    {% do forms.append(modules.re.sub("^schedule | at time zone '(etc/)?utc'$|s$", '', text | lower)) %}
  {% endfor %}
  {% if forms[0] == forms[1] %}{% do return([]) %}{% endif %}
  {% do return([('alter ' if held else 'add ') ~ wanted if wanted else 'drop schedule']) %}
{% endmacro %}
