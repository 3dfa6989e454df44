# fakesnow, which runs Snowflake's SQL on DuckDB, behind the session protocol. Sets SNOWFLAKE_PORT and JOURNAL.

use_dbt dbt snowflake
use_python_packages snowflake
leave_network
SNOWFLAKE_PORT=$(free_port)
export SNOWFLAKE_PORT JOURNAL=$servers/journal
start_server "$SNOWFLAKE_PORT" env TZ=UTC TMPDIR="$servers" \
  python -B tests/stand-ins/fakesnow_server "$SNOWFLAKE_PORT" "$JOURNAL"
