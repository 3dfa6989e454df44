def model(dbt, session):
    dbt.config(submission_method="bigframes")
    return dbt.ref("sales").query("id > 1")
