{% snapshot history %}
{{ config(unique_key='id', strategy='check', check_cols=['amount']) }}
{{ batch() }}
{% endsnapshot %}
