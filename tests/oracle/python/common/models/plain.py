def model(dbt, session):
    dbt.config(materialized="table")
    least = dbt.config.meta_get("least")
    return dbt.ref("sales").filter(f"id >= {least} and shop <> '{dbt.this.identifier}'")
