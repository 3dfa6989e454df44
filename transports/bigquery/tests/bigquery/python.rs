use super::*;

fn failure(server: &HttpServer, region: &str, runner: Value) -> String {
    let endpoints: Value =
        ["storage", "dataproc", "aiplatform", "www"].map(|name| (name, &*server.url)).into_iter().collect();
    let slots = json!({"compute_region": region, "gcs_bucket": "code", "service_endpoints": endpoints});
    let call = json!({"method": "run_python", "code": "", "file": "a/b.py", "runner": runner, "timeout_seconds": 0.01});
    connect_with(&server.url, slots).unwrap().call(&serde_json::from_value(call).unwrap()).unwrap_err().message.clone()
}

#[test]
fn a_job_past_its_timeout_is_stopped() {
    let runners = [
        (json!({"batch": {"jar": "j"}}), "POST", "/operations/2:cancel"),
        (json!({"cluster": {"name": "k"}}), "POST", ":cancel"),
        (json!({"notebook": {"template": "1"}}), "DELETE", "/notebookExecutionJobs/1"),
    ];
    for (runner, method, path) in runners {
        let running =
            json!({"name": "jobs/1/operations/2", "state": "RUNNING", "status": {"state": "RUNNING"}, "email": "a@b"});
        let server = HttpServer::start(move |_| Answer::json(running.clone()));
        assert!(failure(&server, "us-east1", runner).contains("did not end within"));
        let last = server.received("/").pop().unwrap();
        assert!(last.method == method && last.path.ends_with(path), "{last:?}");
    }
}

#[test]
fn a_missing_notebook_template_is_made_without_internet_access() {
    let server = HttpServer::start(|request| match (&*request.method, &request.path) {
        ("GET", path) if path.ends_with("/operations/9") => {
            Answer::json(json!({"name": "", "response": {"name": "made"}}))
        }
        _ => Answer::json(json!({"name": "jobs/1/operations/9", "email": "robot@shop.iam.gserviceaccount.com"})),
    });
    failure(&server, "us-east1", json!({"notebook": {}}));
    let template = server.received("/notebookRuntimeTemplates").pop().unwrap().json();
    assert!(
        template["networkSpec"]["subnetwork"].is_string() && template["networkSpec"]["enableInternetAccess"].is_null()
    );
    let job = server.received("/notebookExecutionJobs")[0].json();
    assert_eq!(
        [&job["notebookRuntimeTemplateResourceName"], &job["serviceAccount"]],
        ["made", "robot@shop.iam.gserviceaccount.com"]
    );
}

#[test]
fn a_region_cannot_name_another_host() {
    let server = HttpServer::start(|_| Answer::json(json!({})));
    assert!(failure(&server, "127.0.0.1/", json!({"cluster": {"name": "k"}})).contains("must be a region"));
    assert!(server.received("/").is_empty());
}
