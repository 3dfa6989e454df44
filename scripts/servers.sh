# Throw-away database servers on loopback, for scripts to source. They stop when the script ends.

# As in dbt, a proxy would carry requests to this machine too.
export no_proxy=localhost,127.0.0.1${no_proxy:+,$no_proxy}${NO_PROXY:+,$NO_PROXY}

servers=$(mktemp -d)
stop_commands=()
trap 'for stop in "${stop_commands[@]}"; do eval "$stop" >/dev/null || true; done; rm -rf "$servers"' EXIT

# Servers refuse to run as root.
unprivileged=()
if ((EUID == 0)); then
  chown nobody "$servers"
  unprivileged=(runuser -u nobody --)
fi

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "Install $* first, and put its programs on PATH." >&2
    exit 1
  fi
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

free_port() {
  local port
  while port=$((20000 + RANDOM % 10000)); (exec 3<>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do :; done
  echo "$port"
}

find_postgres() {
  for folder in /usr/lib/postgresql/*/bin; do PATH=$folder:$PATH; done
  command -v initdb >/dev/null
}

# Sets PGHOST, PGPORT, PGUSER and PGPASSWORD.
start_postgres() {
  find_postgres || { install_packages postgresql openssl && find_postgres; }
  export PGHOST=127.0.0.1 PGUSER=root PGPASSWORD=password PGPORT
  PGPORT=$(free_port)
  local data=$servers/postgres run=("${unprivileged[@]}" env -C "$servers" "PATH=$PATH")
  echo "$PGPASSWORD" >"$servers/password"
  "${run[@]}" initdb -D "$data" -U "$PGUSER" --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync >/dev/null
  stop_commands+=("$(printf '%q ' "${run[@]}" pg_ctl -D "$data" -m immediate stop)")
  "${run[@]}" pg_ctl -D "$data" -l "$data/log" start \
    -o "-c listen_addresses=$PGHOST -p $PGPORT -k $data -c fsync=off -c timezone=UTC" >/dev/null
}

# Runs a server of the MySQL family, and sets MYSQL_HOST, MYSQL_TCP_PORT, MYSQL_USER and MYSQL_PWD.
serve_mysql_data() {
  local server=$1 data=$2
  export MYSQL_HOST=127.0.0.1 MYSQL_USER=rabbet MYSQL_PWD=password MYSQL_TCP_PORT
  MYSQL_TCP_PORT=$(free_port)
  printf '%s\n' "create user $MYSQL_USER@'$MYSQL_HOST' identified by '$MYSQL_PWD';" \
    "grant all on *.* to $MYSQL_USER@'$MYSQL_HOST' with grant option;" >"$data.sql"
  "$server" --no-defaults --user="$(id -un)" --datadir="$data" --bind-address="$MYSQL_HOST" --port="$MYSQL_TCP_PORT" \
    --socket="$data.sock" --init-file="$data.sql" --skip-name-resolve --character-set-server=utf8mb4 \
    --innodb-flush-log-at-trx-commit=0 "${@:3}" >"$data.log" 2>&1 &
  local process=$!
  stop_commands+=("kill -KILL $process && wait $process 2>&1")
  until grep -qs 'ready for connections' "$data.log"; do
    kill -0 "$process" 2>/dev/null || { cat "$data.log" >&2 && exit 1; }
    sleep 0.2
  done
}

start_mariadb() {
  PATH=$PATH:/usr/sbin
  command -v mariadbd >/dev/null || install_packages mariadb-server
  mariadb-install-db --no-defaults --datadir="$servers/mariadb" --skip-test-db --skip-name-resolve >/dev/null
  serve_mysql_data mariadbd "$servers/mariadb"
}

# Debian has no MySQL, so it comes from conda-forge.
start_mysql() {
  local version=9.6.0
  local home=${XDG_CACHE_HOME:-$HOME/.cache}/rabbet/mysql-$version
  [[ -x $home/bin/mysqld ]] || micromamba create --yes --quiet --prefix "$home" --channel conda-forge "mysql-server=$version"
  "$home/bin/mysqld" --no-defaults --initialize-insecure --user="$(id -un)" --datadir="$servers/mysql" 2>/dev/null
  serve_mysql_data "$home/bin/mysqld" "$servers/mysql" --mysqlx=OFF --skip-log-bin
}

# The first use fetches DuckDB's library, which a test with no network, or with a cap on files or time, could not do.
fetch_duckdb() {
  cargo test --quiet --locked --workspace --test it --no-run
  cp -r examples/bike_share "$servers/example"
  env -C "$servers/example" "$(realpath "${CARGO_TARGET_DIR:-target}/debug/rabbet")" --quiet seed --profiles-dir .
}
