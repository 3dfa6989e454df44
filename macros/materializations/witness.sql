{# Under `--skip-unchanged`, a build reports to `rabbet_witness` as it goes. #}

{#
  Reports a keyed upsert that would change nothing if it ran again: each staged key is now in the table. That is not
  known of a null key, except under `auto`, or of a key that a contract's type rounds. `merge` also needs each key once.
  After a first build, the table is its own batch.
#}
{% macro rabbet_witness_batch(relation, staged, strategy) %}
  {% if not (rabbet_witness and rabbet_witness.key) %}{% do return(none) %}{% endif %}
  {% set key = rabbet_witness.key %}
  {% set strategy = rabbet_default_strategy(config.get('unique_key')) if strategy == 'default' else strategy %}
  {% set is_first_build = staged is sameas relation %}
  {% if strategy not in ['merge', 'delete+insert', 'auto'] or (is_first_build and rabbet_has_contract()) %}
    {% do return(none) %}
  {% endif %}

  {% set has_null %}(s.{{ key | join(' is null or s.') }} is null){% endset %}
  {% set is_lost -%}
    not exists (select 1 from {{ relation }} t where 1 = 1
      {%- for part in key %} and t.{{ part }} = s.{{ part }}{% endfor %})
  {%- endset %}
  {% set faults = [] %}
  {% if strategy != 'auto' %}{% do faults.append('where ' ~ has_null) %}{% endif %}
  {% if not is_first_build %}{% do faults.append('where not ' ~ has_null ~ ' and ' ~ is_lost) %}{% endif %}
  {% if strategy == 'merge' %}
    {% do faults.append('group by s.' ~ key | join(', s.') ~ ' having count(*) > 1') %}
  {% endif %}
  {% for fault in faults %}
    {% if run_query('select count(*) from (select 1 as found from %s s %s) faults' % (staged, fault)).rows[0][0] %}
      {% do return(none) %}
    {% endif %}
  {% endfor %}
  {% do rabbet_witness.idempotent() %}
{% endmacro %}

{# Call after a statement named `main` that only merges or inserts. #}
{% macro rabbet_witness_count() %}
  {% if rabbet_witness and load_result('main').response.rows_affected == 0 %}{% do rabbet_witness.wrote_nothing() %}{% endif %}
{% endmacro %}
