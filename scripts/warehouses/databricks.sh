# Sail, which runs Spark SQL on Delta files, behind a stand-in for a workspace. Sets DATABRICKS_PORT and JOURNAL.

command -v java >/dev/null || install_packages default-jdk-headless
use_dbt dbt-databricks databricks
# Only its jars are used, for Spark's parser. Sail needs an older client, so the two have an environment each.
use_python_packages spark
spark_jars=$(python -c 'import importlib.metadata as it; print(it.distribution("pyspark").locate_file("pyspark/jars"))')
use_python_packages sail
leave_network

DATABRICKS_PORT=$(free_port)
export DATABRICKS_PORT JOURNAL=$servers/journal
start_server "$DATABRICKS_PORT" env SPARK_LOCAL_IP=127.0.0.1 \
  python -B tests/stand-ins/databricks "$DATABRICKS_PORT" "$servers/databricks" "$spark_jars" "$JOURNAL"
