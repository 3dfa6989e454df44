def model(dbt, session):
    dbt.config(use_anonymous_sproc=False)
    return dbt.ref("sales").filter("id > 1")
