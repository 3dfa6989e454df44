# ClickHouse's own engine, as its makers embed it in chDB, behind a short HTTP server. Sets CLICKHOUSE_PORT.

use_dbt dbt clickhouse
use_python_packages clickhouse
leave_network
CLICKHOUSE_PORT=$(free_port)
export CLICKHOUSE_PORT
start_server "$CLICKHOUSE_PORT" env TZ=UTC python tests/stand-ins/clickhouse.py "$CLICKHOUSE_PORT" "$servers/clickhouse"
