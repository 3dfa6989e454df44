def model(dbt, session):
    dbt.config(
        submission_method="workflow_job",
        python_job_config={
            "max_concurrent_runs": 2,
            "grants": {"run": [{"group_name": "analysts"}]},
            "additional_task_settings": {"max_retries": 1},
            "post_hook_tasks": [{"task_key": "after", "cluster_id": "other", "notebook_task": {"notebook_path": "/after"}}],
        },
    )
    return dbt.ref("sales").filter("id > 1")
