def model(dbt, session):
    dbt.config(
        submission_method="serverless_cluster",
        environment_key="own",
        environment_dependencies=["numpy"],
        tblproperties={"team": "sales"},
    )
    return dbt.ref("sales").filter("id > 1")
