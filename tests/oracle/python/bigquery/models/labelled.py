def model(dbt, session):
    dbt.config(labels={"team": "sales"})
    return dbt.ref("sales").filter("id > 1")
