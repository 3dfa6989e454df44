{# A strategy says how to tell that a row changed, when it did, and what its new version is called. #}

{% macro strategy_dispatch(name) %}
  {% set package, _, short = name.rpartition('.') %}
  {% set macro = 'snapshot_' ~ short ~ '_strategy' %}
  {% set place = context.get(package, {}) if package else context %}
  {% if macro not in place %}
    {% do exceptions.raise_compiler_error(
      'there is no snapshot strategy `%s`: use `timestamp` or `check`, or define the macro `%s`' % (name, macro)
    ) %}
  {% endif %}
  {% do return(place[macro]) %}
{% endmacro %}

{% macro snapshot_timestamp_strategy(node, snapshotted_rel, current_rel, model_config, target_exists) %}
  {% set time = config.get('updated_at') %}
  {% set new, old = current_rel ~ '.' ~ time, snapshotted_rel ~ '.' ~ rabbet_snapshot_columns().dbt_valid_from %}
  {# Null is earlier than any time. #}
  {% set is_later = '({0} > {1} or ({1} is null and {0} is not null))'.format(new, old) %}
  {% do return(rabbet_snapshot_strategy(time, is_later)) %}
{% endmacro %}

{% macro snapshot_check_strategy(node, snapshotted_rel, current_rel, model_config, target_exists) %}
  {% set has_new, columns = snapshot_check_all_get_existing_columns(node, target_exists, config.get('check_cols')) %}
  {% set differences = [get_true_sql() | trim] if has_new else [] %}
  {% for column in columns if not has_new %}
    {% set old, new = snapshotted_rel ~ '.' ~ column, current_rel ~ '.' ~ column %}
    {% do differences.append('{2} or ({0} is null) <> ({1} is null)'.format(old, new, rabbet_differs(old, new))) %}
  {% endfor %}
  {% set time = config.get('updated_at') or snapshot_get_time() %}
  {% do return(rabbet_snapshot_strategy(time, '(' ~ differences | join(' or ') ~ ')')) %}
{% endmacro %}

{# A condition that a checked value has changed to another, neither of them null. #}
{% macro rabbet_differs(old, new) %}{% do return(adapter.dispatch('rabbet_differs', 'dbt')(old, new)) %}{% endmacro %}
{% macro default__rabbet_differs(old, new) %}{{ old }} <> {{ new }}{% endmacro %}

{% macro rabbet_snapshot_strategy(updated_at, row_changed) %}
  {% set key, deletes = config.get('unique_key'), adapter.get_hard_deletes_behavior(config) %}
  {% do return(dict(
    unique_key=key,
    updated_at=updated_at,
    row_changed=row_changed,
    scd_id=snapshot_hash_arguments(rabbet_as_list(key) + [updated_at]),
    hard_deletes=deletes,
    invalidate_hard_deletes=deletes == 'invalidate',
  )) %}
{% endmacro %}

{# Gives whether a checked column is new to the table, and the quoted names of those that are not. #}
{% macro snapshot_check_all_get_existing_columns(node, target_exists, check_cols_config) %}
  {% if not target_exists %}{% do return((false, [])) %}{% endif %}
  {% if check_cols_config != 'all' and (check_cols_config is string or not check_cols_config) %}
    {% do exceptions.raise_compiler_error('`check_cols` must be `all` or a list of columns, not ' ~ check_cols_config) %}
  {% endif %}
  {% set picked = '*' if check_cols_config == 'all' else check_cols_config | join(', ') %}
  {% set checked = get_columns_in_query('select %s from (\n%s\n) as checked' % (picked, node.compiled_code)) %}
  {% set table = adapter.get_relation(node.database, node.schema, node.alias) %}
  {% set held = get_list_of_column_names(adapter.get_exact_columns(table)) %}
  {% set known = [] %}
  {% for name in checked if adapter.dispatch('snapshot_check_column_exists', 'dbt')(name, held) %}
    {% do known.append(adapter.quote(name)) %}
  {% endfor %}
  {% do return((known | length < checked | length, known)) %}
{% endmacro %}
{% macro default__snapshot_check_column_exists(column_name, existing_columns) %}
  {% do return(column_name in existing_columns) %}
{% endmacro %}

{# The hash must stay dbt's, so that either tool can carry on the other's table. #}
{% macro snapshot_hash_arguments(args) %}
  {% do return(adapter.dispatch('snapshot_hash_arguments', 'dbt')(args)) %}
{% endmacro %}
{% macro default__snapshot_hash_arguments(args) -%}
  md5({% for part in args %}{{ " || '|' || " if not loop.first }}coalesce(cast({{ part }} as varchar), ''){% endfor %})
{%- endmacro %}

{% macro snapshot_get_time() %}{% do return(adapter.dispatch('snapshot_get_time', 'dbt')()) %}{% endmacro %}
{% macro default__snapshot_get_time() %}cast({{ current_timestamp() }} as timestamp){% endmacro %}

{% macro snapshot_string_as_time(timestamp) %}
  {% do return(adapter.dispatch('snapshot_string_as_time', 'dbt')(timestamp)) %}
{% endmacro %}
{% macro default__snapshot_string_as_time(timestamp) %}cast({{ rabbet_literal(timestamp) }} as timestamp){% endmacro %}

{% macro get_true_sql() %}{% do return(adapter.dispatch('get_true_sql', 'dbt')()) %}{% endmacro %}
{% macro default__get_true_sql() %}TRUE{% endmacro %}
