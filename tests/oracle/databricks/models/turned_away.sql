select 1 as id -- fail once with 503 for {{ target.schema }}
