use super::*;

fn call(server: &HttpServer, call: Value) -> Error {
    connect(server).call(&serde_json::from_value(call).unwrap()).unwrap_err()
}

#[test]
fn a_command_past_its_timeout_is_cancelled_and_its_context_destroyed() {
    let server = workspace(|_| Answer::json(json!({"id": "c1", "state": "RUNNING", "status": "Running"})));
    let error = call(&server, json!({"method": "run_command", "cluster_id": "k", "code": "", "timeout_seconds": 0.01}));
    assert!(error.message.contains("did not end within"), "{error}");
    let sent = ["commands/execute", "commands/cancel", "contexts/destroy"].map(|path| server.received(path).len());
    assert_eq!(sent, [1, 1, 1]);
}

#[test]
fn a_run_whose_answer_is_lost_is_sent_with_the_same_token_and_a_cancel_reaches_it() {
    let server = workspace(|request| match request.repeat {
        0 if request.path.ends_with("submit") => Answer::hang_up(),
        _ => Answer::json(json!({"run_id": 7, "state": {"life_cycle_state": "RUNNING"}})),
    });
    let mut connection = connect(&server);
    let (cancel, run) = (connection.cancel_handle(), json!({"method": "submit_run", "settings": {}, "access": []}));
    let error = std::thread::scope(|scope| {
        let running = scope.spawn(|| connection.call(&serde_json::from_value(run).unwrap()).unwrap_err());
        server.wait_for("runs/get");
        cancel.cancel().unwrap();
        running.join().unwrap()
    });
    assert_eq!(error.kind, ErrorKind::Cancelled);
    let tokens: Vec<_> =
        server.received("runs/submit").iter().map(|it| it.json()["idempotency_token"].clone()).collect();
    assert!(matches!(&tokens[..], [first, second] if first.is_string() && first == second));
    assert_eq!(server.received("runs/cancel")[0].json(), json!({"run_id": 7}));
}

#[test]
fn a_workflow_with_a_failed_task_fails() {
    let state = |result: &str| json!({"life_cycle_state": "TERMINATED", "result_state": result});
    let server = workspace(move |_| {
        let task = json!({"run_id": 8, "state": state("FAILED")});
        Answer::json(
            json!({"run_id": 7, "state": state("SUCCESS_WITH_FAILURES"), "tasks": [task], "error_trace": "KeyError"}),
        )
    });
    let error = call(&server, json!({"method": "run_workflow", "settings": {}, "job_id": "5", "access": []}));
    assert!(error.message.contains("KeyError"), "{error}");
}
