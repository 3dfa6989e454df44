# Adapters as a third party makes them: a new one on Postgres, one that extends MySQL's, and the example on SQLite through ODBC.

odbcinst -q -d -n SQLite3 >/dev/null 2>&1 || install_packages unixodbc odbcinst libsqliteodbc
start_postgres
start_mariadb
# Only the adapters are built with this toolchain, so that rabbet itself is not built again.
ADAPTER_BUILD_PATH=$(source scripts/wasm-toolchain.sh >&2 && echo "$PATH")
export ADAPTER_BUILD_PATH
