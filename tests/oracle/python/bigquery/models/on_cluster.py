def model(dbt, session):
    dbt.config(submission_method="cluster", dataproc_cluster_name="steady")
    return dbt.ref("sales").filter("id > 1")
