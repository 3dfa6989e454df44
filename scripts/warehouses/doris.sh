# MariaDB behind a translator, as a stand-in for Doris. Sets DORIS_PORT and DORIS_HTTP_PORT.
# If DORIS_GRAMMAR names a folder for scripts/check-doris-grammar, the tests also parse each statement.

use_dbt dbt doris
use_dbt dbt-apache-doris apache_doris
use_python_packages doris
PATH=$PATH:/usr/sbin
command -v mariadbd >/dev/null || install_packages mariadb-server
leave_network
start_mariadb
DORIS_PORT=$(free_port) DORIS_HTTP_PORT=$(free_port)
export DORIS_PORT DORIS_HTTP_PORT DORIS_LOG=$servers/doris-statements
start_server "$DORIS_PORT" python -B tests/stand-ins/doris "$DORIS_PORT" "$DORIS_HTTP_PORT" "$MYSQL_TCP_PORT" "$DORIS_LOG"
