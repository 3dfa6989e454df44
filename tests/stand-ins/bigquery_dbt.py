"""dbt, with the clients that run Python models aimed at the stand-in. They have no setting for their address."""

import os
from typing import Any

from dbt.adapters.bigquery import python_submissions
from dbt.cli.main import cli
from google.auth.credentials import AnonymousCredentials
from google.auth.transport.requests import Request
from google.cloud import dataproc_v1

HOST = f"127.0.0.1:{os.environ['BIGQUERY_PORT']}"


def over_rest(client: Any) -> Any:
    transport = client.get_transport_class("rest")
    return client(transport=transport(host=HOST, url_scheme="http", credentials=AnonymousCredentials()))


def notebook_client(*_: object) -> Any:
    from google.cloud.aiplatform_v1 import NotebookServiceClient

    return over_rest(NotebookServiceClient)


def request_to_stand_in(method: str, url: str, headers: dict[str, str]) -> Any:
    return Request()(url.replace("https://www.googleapis.com", f"http://{HOST}"), method, headers=headers)


os.environ["STORAGE_EMULATOR_HOST"] = f"http://{HOST}"
python_submissions.create_dataproc_batch_controller_client = lambda _: over_rest(dataproc_v1.BatchControllerClient)
python_submissions.create_dataproc_job_controller_client = lambda _: over_rest(dataproc_v1.JobControllerClient)
python_submissions.create_notebook_client = notebook_client
python_submissions.Request = lambda: request_to_stand_in
cli()
