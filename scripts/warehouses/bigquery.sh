# bqemulator, which runs BigQuery's SQL on DuckDB behind its REST API. Sets BIGQUERY_PORT and JOURNAL.

use_dbt dbt bigquery
use_python_packages bigquery
leave_network
printf '#!/bin/sh\nexec %q %q "$@"\n' "${DBT_BIGQUERY%/*}/python" "$PWD/tests/stand-ins/bigquery_dbt.py" >"$servers/dbt"
chmod +x "$servers/dbt"
DBT_BIGQUERY=$servers/dbt
# It would otherwise download DuckDB's spatial extension when it starts.
extension=$(python -c 'import duckdb_extension_spatial as it; print(it.__path__[0])')/extensions/v1.5.5
installed=$servers/.duckdb/extensions/v1.5.5/$(python -c 'import duckdb; print(duckdb.sql("pragma platform").fetchone()[0])')
mkdir -p "$installed"
cp "$extension/spatial.duckdb_extension" "$installed"

BIGQUERY_PORT=$(free_port)
export BIGQUERY_PORT JOURNAL=$servers/journal
start_server "$BIGQUERY_PORT" env TZ=UTC HOME="$servers" python -B tests/stand-ins/bqemulator_server "$BIGQUERY_PORT" "$JOURNAL"
