def model(dbt, session):
    dbt.config(
        python_version="3.11",
        packages=["numpy==2.0.0", "snowflake-snowpark-python==1.30.0"],
        imports=["@stage/helpers.py"],
        secrets={"key": "vault.key"},
        external_access_integrations=["outside"],
        transient=False,
    )
    return dbt.ref("sales").filter("id > 1")
