def model(dbt, session):
    dbt.config(
        submission_method="job_cluster",
        job_cluster_config={"spark_version": "15.4.x-scala2.12", "num_workers": 1},
        packages=["numpy"],
        index_url="https://packages.example.com/simple",
        additional_libs=[{"whl": "/Volumes/main/own.whl"}],
        access_control_list=[{"group_name": "analysts", "permission_level": "CAN_VIEW"}],
    )
    return dbt.ref("sales").filter("id > 1")
