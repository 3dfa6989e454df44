def model(dbt, session):
    dbt.config(materialized="table")
    sales = dbt.ref("sales")
    return sales.filter(str(1 / 0))
