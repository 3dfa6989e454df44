def model(dbt, session):
    dbt.config(partition_by={"field": "sold_on", "data_type": "date"}, jar_file_uri="gs://jars/own.jar")
    return dbt.ref("sales").filter("id > 1")
