def model(dbt, session):
    dbt.config(cluster_by=["shop"])
    return dbt.ref("sales").filter("id > 1")
