{#
  Keeps a column from rounding or cutting a value. Where a batch's type differs from the table's, the column keeps its
  type if the values fit, and else takes one that holds both the batch's values and its own.
#}

{# Under `fail` and `sync_all_columns` another type of number or time is a schema change, so only strings grow here. #}
{% macro rabbet_fit_columns(staged, relation) %}
  {% set is_compared = config is defined and config.get('on_schema_change') in ['fail', 'sync_all_columns'] and not flags.EMPTY %}
  {% set retyped = [] %}
  {% for new, held in rabbet_differing_columns(adapter.get_exact_columns(staged), adapter.get_exact_columns(relation)) %}
    {% if not (is_compared and rabbet_is_quantity(held)) %}
      {% set type = rabbet_type_for_both(staged, new, relation, held) %}
      {% if type != held.data_type %}{% do retyped.append(dict(column_name=held.name, new_type=type)) %}{% endif %}
    {% endif %}
  {% endfor %}
  {% if retyped %}{% do adapter.dispatch('rabbet_retype_columns', 'dbt')(relation, retyped) %}{% endif %}
{% endmacro %}

{# Under a contract a column grows only to its declared type, which may have become finer since the table was built. #}
{% macro rabbet_fit_columns_to_contract(staged, relation) %}
  {% set declared, retyped = {}, [] %}
  {% for column in model.columns.values() %}{% do declared.update({column.name | lower: column.data_type}) %}{% endfor %}
  {% for new, held in rabbet_differing_columns(adapter.get_exact_columns(staged), adapter.get_exact_columns(relation)) %}
    {% set wider = adapter.wider_type(held, api.Column(held.name, declared.get(held.name | lower) or held.data_type)) %}
    {% if wider and rabbet_is_quantity(held) and rabbet_would_change(staged, new, held) %}
      {% do retyped.append(dict(column_name=held.name, new_type=wider)) %}
    {% endif %}
  {% endfor %}
  {% if retyped %}{% do adapter.dispatch('rabbet_retype_columns', 'dbt')(relation, retyped) %}{% endif %}
{% endmacro %}

{% macro default__rabbet_retype_columns(relation, retyped) %}
  {% for change in retyped %}{% do alter_column_type(relation, change.column_name, change.new_type) %}{% endfor %}
{% endmacro %}

{# What `sync_all_columns` may do of `retyped`: a column takes the batch's type only if its own values survive that. #}
{% macro rabbet_safe_retypes(staged, relation, retyped) %}
  {% set pairs = rabbet_differing_columns(adapter.get_exact_columns(staged), adapter.get_exact_columns(relation)) %}
  {% set safe = [] %}
  {% for change in retyped %}
    {% for new, held in pairs if held.name == change.column_name and rabbet_would_change(relation, held, new) %}
      {% set type = rabbet_type_for_both(staged, new, relation, held) %}
      {% if type != held.data_type %}{% do safe.append(dict(change, new_type=type)) %}{% endif %}
    {% else %}
      {% do safe.append(change) %}
    {% endfor %}
  {% endfor %}
  {% do return(safe) %}
{% endmacro %}

{% macro rabbet_differing_columns(new_columns, held_columns) %}
  {% set by_name, pairs = {}, [] %}
  {% for held in held_columns %}{% do by_name.update({adapter.name_key(held.name): held}) %}{% endfor %}
  {% for new in new_columns %}
    {% set held = by_name.get(adapter.name_key(new.name)) %}
    {% if held and held.data_type != new.data_type %}{% do pairs.append((new, held)) %}{% endif %}
  {% endfor %}
  {% do return(pairs) %}
{% endmacro %}

{% macro rabbet_type_for_both(staged, new, relation, held) %}
  {% if not rabbet_would_change(staged, new, held) %}{% do return(held.data_type) %}{% endif %}
  {% set wider = adapter.wider_type(held, new) %}
  {% if wider %}{% do return(wider) %}{% endif %}
  {% if rabbet_is_quantity(new) and not rabbet_would_change(relation, held, new) %}{% do return(new.data_type) %}{% endif %}
  {% do exceptions.raise_database_error(
    'the column `%s` of %s is %s, and the new rows have it as %s. Neither type holds the values of both.\n'
    % (held.name, relation, held.data_type, new.data_type)
    ~ 'Cast the column in the query to the type that it should have, and alter the table if that is another.'
  ) %}
{% endmacro %}

{# Whether some value of the relation's `column` would change in the type of `other`. #}
{% macro rabbet_would_change(relation, column, other) %}
  {% set is_narrower = adapter.wider_type(other, column) is not none %}
  {% if not is_narrower and adapter.wider_type(column, other) is not none %}{% do return(false) %}{% endif %}
  {% if not rabbet_is_quantity(other) %}{% do return(is_narrower) %}{% endif %}
  {% set changes = adapter.dispatch('rabbet_cast_changes', 'dbt')(column, other.data_type, is_narrower) %}
  {% if not changes %}{% do return(is_narrower) %}{% endif %}
  {% do return(run_query('select 1 from %s where %s limit 1' % (relation, changes)) | length > 0) %}
{% endmacro %}

{#
  A condition that holds where a cast to `type` changes the column's value, or none if there is no such test.
  With `may_overflow`, the cast itself may be an error.
#}
{% macro default__rabbet_cast_changes(column, type, may_overflow, double=none) %}
  {% if may_overflow %}{% do return(none) %}{% endif %}
  {% set value, stored = column.quoted, 'cast(%s as %s)' % (column.quoted, type) %}
  {% if rabbet_is_quantity(column) %}{% do return('cast(%s as %s) <> %s' % (stored, column.data_type, value)) %}{% endif %}
  {# A text has many spellings of one value, so it is compared in the finest type of its kind. #}
  {% set finest = type_timestamp() if type | lower == 'date'
                  else double or type_float() if modules.re.match('(?i)(\\w*int|decimal|numeric|number)(?!erval)[^\\[]*$', type) %}
  {% do return('cast({0} as {2}) <> cast({1} as {2})'.format(stored, value, finest | trim) if finest and column.is_string() else none) %}
{% endmacro %}

{# Whether the column holds numbers, times or truths, alone or inside a list or a struct. #}
{% macro rabbet_is_quantity(column) %}
  {% set words = 'u?(tiny|small|medium|big|huge|large)?int(eger|erval|\\d*)|(big)?(numeric|decimal)\\w*|number|real|float\\d*|double|bool(ean)?|date\\w*|time\\w*' %}
  {% do return(modules.re.search('(?i)\\b(%s)\\b' % words, column.data_type) is not none and not column.data_type.lower().startswith('enum')) %}
{% endmacro %}
