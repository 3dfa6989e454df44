def model(dbt, session):
    dbt.config(submission_method="cluster", dataproc_cluster_name="steady")
    sales = dbt.ref("sales")
    return sales.filter(str(1 / 0))
