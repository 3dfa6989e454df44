def model(dbt, session):
    dbt.config(submission_method="bigframes", notebook_template_id=12, packages=["requests"])
    return dbt.ref("sales")
