# Adapters as a third party makes them: a new one on Postgres, one that extends MySQL's, and the example on SQLite through ODBC.

odbcinst -q -d -n SQLite3 >/dev/null 2>&1 || install_packages unixodbc odbcinst libsqliteodbc
start_postgres
start_mariadb
find_adapter_toolchain
