{# The `grants` config. A replaced relation keeps its grants only with `copy_grants`. #}

{% macro snowflake__copy_grants() %}{% do return(config.get('copy_grants', false)) %}{% endmacro %}

{% macro snowflake__support_multiple_grantees_per_dcl_statement() %}{% do return(false) %}{% endmacro %}

{# Ownership, and grants to anything but a role, are left alone. #}
{% macro snowflake__adapter_standardize_grants_dict(grants_table) %}
  {% set held = {} %}
  {% for row in grants_table or [] if row['granted_to'] == 'ROLE' and row['privilege'] != 'OWNERSHIP' %}
    {% do held.setdefault(row['privilege'], []).append(snowflake_role(row['grantee_name'])) %}
  {% endfor %}
  {% do return(held) %}
{% endmacro %}

{# A role's stored name as a project would write it. #}
{% macro snowflake_role(name) %}
  {% do return(name if modules.re.fullmatch('[A-Z_][A-Z0-9_$]*|".*"', name) else adapter.quote(name)) %}
{% endmacro %}

{% macro snowflake__get_revoke_sql(relation, privilege, grantees) -%}
  revoke {{ privilege }} on {{ relation }} from {{ grantees | join(', ') }}
{%- endmacro %}
