# Postgres, reached through unixODBC and Postgres's own driver. SQLite's driver is a second one to read cells from.

odbcinst -q -d -n "PostgreSQL Unicode" >/dev/null 2>&1 || install_packages unixodbc odbcinst odbc-postgresql
odbcinst -q -d -n SQLite3 >/dev/null 2>&1 || install_packages libsqliteodbc
start_postgres
