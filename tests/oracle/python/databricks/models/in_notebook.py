def model(dbt, session):
    dbt.config(create_notebook=True, partition_by="shop", user_folder_for_python=False)
    return dbt.ref("sales").filter("id > 1")
