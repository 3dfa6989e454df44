{# The `grants` config. #}

{% macro apply_grants(relation, grant_config, should_revoke=true) %}
  {% do return(adapter.dispatch('apply_grants', 'dbt')(relation, grant_config, should_revoke)) %}
{% endmacro %}
{% macro default__apply_grants(relation, grant_config, should_revoke=true) -%}
  {% if grant_config -%}
    {% set held = adapter.standardize_grants_dict(run_query(get_show_grant_sql(relation))) if should_revoke else {} -%}
    {% set changes = get_dcl_statement_list(relation, diff_of_two_dicts(held, grant_config), get_revoke_sql)
                   + get_dcl_statement_list(relation, diff_of_two_dicts(grant_config, held), get_grant_sql) -%}
    {% if changes -%}
      {% do call_dcl_statements(changes) -%}
    {% else -%}
      {% do log('The grants on ' ~ relation ~ ' need no change.') -%}
    {% endif -%}
  {% endif %}
{%- endmacro %}

{# Whether the relation may still carry grants from before this run. #}
{% macro should_revoke(existing_relation, full_refresh_mode=true) %}
  {% do return(true if existing_relation and (not full_refresh_mode or copy_grants()) else false) %}
{% endmacro %}

{% macro copy_grants() %}{% do return(adapter.dispatch('copy_grants', 'dbt')()) %}{% endmacro %}
{% macro default__copy_grants() %}{% do return(true) %}{% endmacro %}

{% macro support_multiple_grantees_per_dcl_statement() %}
  {% do return(adapter.dispatch('support_multiple_grantees_per_dcl_statement', 'dbt')()) %}
{% endmacro %}
{% macro default__support_multiple_grantees_per_dcl_statement() %}{% do return(true) %}{% endmacro %}

{# The grantees of each privilege, from the rows that `get_show_grant_sql` gives. #}
{% macro default__adapter_standardize_grants_dict(grants_table) %}
  {% set held = {} %}
  {% for row in grants_table or [] %}{% do held.setdefault(row['privilege_type'] | string, []).append(row['grantee']) %}{% endfor %}
  {% do return(held) %}
{% endmacro %}

{% macro get_show_grant_sql(relation) %}
  {% do return(adapter.dispatch('get_show_grant_sql', 'dbt')(relation)) %}
{% endmacro %}
{% macro default__get_show_grant_sql(relation) %}{{ adapter.metadata_sql('grants', relation) }}{% endmacro %}

{# Grantees are SQL here, as the project wrote them. #}
{% macro get_grant_sql(relation, privilege, grantees) %}
  {% do return(adapter.dispatch('get_grant_sql', 'dbt')(relation, privilege, grantees)) %}
{% endmacro %}
{% macro default__get_grant_sql(relation, privilege, grantees) -%}
  grant {{ privilege }} on {{ 'function ' if relation.type == 'function' }}{{ relation }} to {{ grantees | join(', ') }}
{%- endmacro %}

{# Grantees are names here, as the warehouse gave them. #}
{% macro get_revoke_sql(relation, privilege, grantees) %}
  {% do return(adapter.dispatch('get_revoke_sql', 'dbt')(relation, privilege, grantees)) %}
{% endmacro %}
{% macro default__get_revoke_sql(relation, privilege, grantees) -%}
  revoke {{ privilege }} on {{ relation }} from {% for name in grantees -%}
    {{ name if name == 'PUBLIC' else adapter.quote(name) }}{{ ', ' if not loop.last }}
  {%- endfor %}
{%- endmacro %}

{% macro get_dcl_statement_list(relation, grant_config, get_dcl_macro) %}
  {% do return(adapter.dispatch('get_dcl_statement_list', 'dbt')(relation, grant_config, get_dcl_macro)) %}
{% endmacro %}
{% macro default__get_dcl_statement_list(relation, grant_config, get_dcl_macro) %}
  {% set statements = [] %}
  {% for privilege, grantees in grant_config.items() if grantees %}
    {% for some in grantees | batch(grantees | length if support_multiple_grantees_per_dcl_statement() else 1) %}
      {% do statements.append(get_dcl_macro(relation, privilege, some)) %}
    {% endfor %}
  {% endfor %}
  {% do return(statements) %}
{% endmacro %}

{% macro call_dcl_statements(dcl_statement_list) %}
  {% do return(adapter.dispatch('call_dcl_statements', 'dbt')(dcl_statement_list)) %}
{% endmacro %}
{% macro default__call_dcl_statements(dcl_statement_list) -%}
  {% call statement('grants') %}{{ dcl_statement_list | join(';\n') }};{% endcall %}
{%- endmacro %}
