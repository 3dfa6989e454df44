def model(dbt, session):
    dbt.config(submission_method="serverless_cluster")
    sales = dbt.ref("sales")
    return sales.filter(str(1 / 0))
