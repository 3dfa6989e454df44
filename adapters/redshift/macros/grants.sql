{# Grants. Under the flag `redshift_grants_extended`, a grantee can be `group:NAME` or `role:NAME`. #}

{% macro redshift__adapter_use_grants_extended() %}{% do return(adapter.behavior.redshift_grants_extended.no_warn) %}{% endmacro %}

{% macro redshift__apply_grants(relation, grant_config, should_revoke=true) %}
  {% set wanted = {} %}
  {% for privilege, grantees in (grant_config or {}).items() %}
    {% do wanted.update({privilege: []}) %}
    {% for name in grantees %}{% do wanted[privilege].append(name.removeprefix('user:') if adapter.use_grants_extended() else name) %}{% endfor %}
  {% endfor %}
  {% do dbt.default__apply_grants(relation, wanted, should_revoke) %}
{% endmacro %}

{# As in dbt-redshift, only these kinds of grantee ever lose a privilege. #}
{% macro redshift__adapter_standardize_grants_dict(grants_table) %}
  {% set held, kinds = {}, ['user', 'group', 'role'] if adapter.use_grants_extended() else ['user'] %}
  {% for row in grants_table or [] %}
    {% set kind = row.get('identity_type') or 'user' %}
    {% if kind in kinds and not row['grantee'].startswith(('ds:', 'sys:')) %}
      {% do held.setdefault(row['privilege_type'], []).append(row['grantee'] if kind == 'user' else kind ~ ':' ~ row['grantee']) %}
    {% endif %}
  {% endfor %}
  {% do return(held) %}
{% endmacro %}

{% macro redshift__get_grant_sql(relation, privilege, grantees) -%}
  {{ dbt.default__get_grant_sql(relation, privilege, redshift_grantees(grantees, quotes=false)) }}
{%- endmacro %}

{% macro redshift__get_revoke_sql(relation, privilege, grantees) -%}
  revoke {{ privilege }} on {{ relation }} from {{ redshift_grantees(grantees, quotes=true) | join(', ') }}
{%- endmacro %}

{# A project writes a grantee as SQL, and the catalog gives a name. #}
{% macro redshift_grantees(grantees, quotes) %}
  {% set written = [] %}
  {% for grantee in grantees %}
    {% set kind, _, rest = grantee.partition(':') %}
    {% set kind, name = (kind ~ ' ', rest) if kind in ['group', 'role'] and adapter.use_grants_extended() else ('', grantee) %}
    {% do written.append(kind ~ (adapter.quote(name) if quotes else name)) %}
  {% endfor %}
  {% do return(written) %}
{% endmacro %}
