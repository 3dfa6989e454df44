{# The clauses of `create table`, from the model's config. Each is empty if the config does not ask for it. #}

{% macro databricks_table_clauses(relation) -%}
  {{ [
    file_format_clause(), options_clause(), partition_cols('partitioned by'), databricks_row_filter_clause(),
    liquid_clustered_cols(), clustered_cols('clustered by'), location_clause(relation), comment_clause(),
    tblproperties_clause(),
  ] | map('trim') | select | join('\n') }}
{%- endmacro %}

{% macro databricks_file_format() %}
  {% set is_iceberg = config.get('table_format') | lower == 'iceberg' and adapter.behavior.use_managed_iceberg.no_warn %}
  {% do return('iceberg' if is_iceberg else (config.get('file_format') or 'delta') | lower) %}
{% endmacro %}

{% macro file_format_clause() %}using {{ databricks_file_format() }}{% endmacro %}

{% macro options_clause() -%}
  {% set options = dict(config.get('options') or {}) -%}
  {% if databricks_file_format() == 'hudi' and config.get('unique_key') -%}
    {% do options.setdefault('primaryKey', rabbet_as_list(config.get('unique_key')) | join(',')) -%}
  {% endif -%}
  {% if options %}options {{ databricks_pairs(options) }}{% endif %}
{%- endmacro %}

{% macro partition_cols(label, required=false) %}{{ databricks_listed(label, config.get('partition_by')) }}{% endmacro %}

{% macro clustered_cols(label, required=false) -%}
  {% if config.get('clustered_by') and config.get('buckets') -%}
    {{ databricks_listed(label, config.get('clustered_by')) }} into {{ config.get('buckets') }} buckets
  {%- endif %}
{%- endmacro %}

{% macro liquid_clustered_cols() -%}
  {{ databricks_listed('cluster by', config.get('liquid_clustered_by'))
     or ('cluster by auto' if databricks_is_on('auto_liquid_cluster') else '') }}
{%- endmacro %}

{% macro location_clause(relation) %}{{ 'location ' ~ rabbet_literal(databricks_location(relation)) if config.get('location_root') }}{% endmacro %}

{% macro databricks_location(relation) %}
  {% set within = [relation.database, relation.schema] if databricks_is_on('include_full_name_in_path') else [] %}
  {% do return(([config.get('location_root').rstrip('/')] + within + [relation.identifier]) | join('/')) %}
{% endmacro %}

{% macro comment_clause() -%}
  {% if config.persist_relation_docs() and model.description %}comment {{ rabbet_literal(model.description) }}{% endif %}
{%- endmacro %}

{% macro tblproperties_clause() -%}
  {% set properties = databricks_properties() -%}
  {% if properties %}tblproperties {{ databricks_pairs(properties) }}{% endif %}
{%- endmacro %}

{# A Delta table that Iceberg's clients can read (UniForm) is one with two more properties. #}
{% macro databricks_properties() %}
  {% set properties = databricks_texts(config.get('tblproperties'), 'tblproperties') %}
  {% do properties.update(databricks_policy_marks()) %}
  {% if config.get('table_format') | lower == 'iceberg' and databricks_file_format() == 'delta' %}
    {% do properties.update({'delta.enableIcebergCompatV2': 'true', 'delta.universalFormat.enabledFormats': 'iceberg'}) %}
  {% endif %}
  {% do return(properties) %}
{% endmacro %}

{# A scratch table takes only what lets it have the model's column names. #}
{% macro databricks_scratch_clauses() -%}
  {% set mapping = databricks_properties().get('delta.columnMapping.mode') -%}
  using delta{% if mapping %} tblproperties {{ databricks_pairs({'delta.columnMapping.mode': mapping}) }}{% endif %}
{%- endmacro %}

{% macro databricks_listed(label, columns) -%}
  {% if columns %}{{ label }} ({{ rabbet_as_list(columns) | join(', ') }}){% endif %}
{%- endmacro %}

{% macro databricks_pairs(mapping) -%}
  ({% for key, value in mapping.items() %}{{ ', ' if not loop.first }}{{ rabbet_literal(key) }} = {{ rabbet_literal(value ~ '') }}{% endfor %})
{%- endmacro %}

{# A config's mapping, with its keys and values as the warehouse will hold them. #}
{% macro databricks_texts(mapping, config_name) %}
  {% if mapping and mapping is not mapping %}
    {% do exceptions.raise_compiler_error('`%s` must be a mapping, not %s' % (config_name, tojson(mapping))) %}
  {% endif %}
  {% set texts = {} %}
  {% for key, value in (mapping or {}).items() %}
    {% do texts.update({key ~ '': '' if value is none else value ~ ''}) %}
  {% endfor %}
  {% do return(texts) %}
{% endmacro %}

{% macro databricks_is_on(name, default=false) %}
  {% set value = config.get(name) %}
  {% do return(default if value is none else value | lower == 'true') %}
{% endmacro %}

{# A name from a config, which may already have its quotes. #}
{% macro databricks_quoted(name) %}{{ name if name.startswith('`') and name.endswith('`') else adapter.quote(name) }}{% endmacro %}

{% macro databricks_is_v2() %}{% do return(adapter.behavior.use_materialization_v2.no_warn) %}{% endmacro %}
