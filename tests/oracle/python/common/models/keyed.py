def model(dbt, session):
    dbt.config(materialized="incremental", unique_key="id")
    return dbt.ref("sales").filter("batch_no = 2" if dbt.is_incremental else "batch_no = 1")
