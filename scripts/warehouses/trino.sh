# Trino's own server, from conda-forge, with its catalogs on local files. Sets TRINO_PORT and TRINO_PYTHON.
# The catalog `ice` is Iceberg's and `hive` is Hive's. The user `filtered` has a row filter and a column mask.

trino=${XDG_CACHE_HOME:-$HOME/.cache}/rabbet/trino-434
[[ -x $trino/bin/java ]] || micromamba create --yes --quiet --prefix "$trino" --channel conda-forge trino-server=434
use_dbt dbt trino
export TRINO_PYTHON=${DBT_TRINO%/*}/python
find_adapter_toolchain
leave_network

TRINO_PORT=$(free_port)
export TRINO_PORT
home=$servers/trino
mkdir -p "$home/plugin"
cp -R tests/stand-ins/trino "$home/etc"
ln -s "$trino"/opt/trino-server/plugin/{iceberg,hive} "$home/plugin"
# It starts soonest, and runs short queries fastest, with the first compiler alone.
start_server "$TRINO_PORT" env -C "$home" "TRINO_HOME=$home" "$trino/bin/java" -Xms3G -Xmx3G -Xmn1G -XX:+UseSerialGC \
  -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256M -Djdk.attach.allowAttachSelf=true -Duser.timezone=UTC \
  -Dconfig=etc/config.properties -cp "$trino/opt/trino-server/lib/*" io.trino.server.TrinoServer
until grep -q 'SERVER STARTED' "$servers/$TRINO_PORT.log"; do
  kill -0 $! 2>/dev/null || { cat "$servers/$TRINO_PORT.log" >&2 && exit 1; }
  sleep 0.5
done
