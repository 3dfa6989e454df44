# Postgres behind a translator, as a stand-in for Redshift. Sets REDSHIFT_PORT.

use_dbt dbt redshift
find_postgres || install_packages postgresql openssl
leave_network
start_postgres
# The translator checks passwords itself, and reaches Postgres through its socket.
sed -i '1i local all all trust' "$servers/postgres/pg_hba.conf"
psql --quiet --dbname postgres --set ON_ERROR_STOP=1 --file tests/stand-ins/redshift/catalog.sql >/dev/null
REDSHIFT_PORT=$(free_port)
export REDSHIFT_PORT
start_server "$REDSHIFT_PORT" python3 -B tests/stand-ins/redshift "$REDSHIFT_PORT" "$servers/postgres/.s.PGSQL.$PGPORT"
