def model(dbt, session):
    dbt.config(packages=["numpy"], notebook_scoped_libraries=True)
    return dbt.ref("sales").select("id", "shop").toPandas().assign(share=float("nan"))
