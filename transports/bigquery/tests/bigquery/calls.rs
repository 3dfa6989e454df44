use super::*;

fn call(server: &HttpServer, call: Value) -> Result<Vec<Value>> {
    connect(server).call(&serde_json::from_value(call).unwrap())
}

fn contents(server: &HttpServer) -> Result<Vec<Value>> {
    let datasets = ["absent", "data"].map(|name| json!({"project": "shop", "dataset": name}));
    call(server, json!({"method": "contents", "of": datasets}))
}

#[test]
fn an_unknown_call_is_refused_unsent() {
    let server = HttpServer::start(|_| Answer::json(json!({})));
    assert!(call(&server, json!({"method": "delete"})).unwrap_err().message.contains("no call of BigQuery's API"));
    assert!(server.received("/").is_empty());
}

#[test]
fn a_listing_follows_its_pages_and_an_absent_dataset_is_empty() {
    let table = |name: &str, kind: &str| json!([{"tableReference": {"tableId": name}, "type": kind}]);
    let server = HttpServer::start(move |request| match request.query("pageToken") {
        _ if request.path.contains("absent") => refusal(404, "notFound", "Not found: Dataset"),
        None => Answer::json(json!({"tables": table("a", "TABLE"), "nextPageToken": "more"})),
        Some(_) => Answer::json(json!({"tables": table("b", "VIEW")})),
    });
    let [absent, data] = &contents(&server).unwrap()[..] else { panic!() };
    assert_eq!((&absent["of"]["dataset"], &absent["tables"]), (&json!("absent"), &json!([])));
    assert_eq!(data["tables"], json!([table("a", "TABLE")[0], table("b", "VIEW")[0]]));
}

/// Taken for empty, such a dataset would have its incremental models built anew.
#[test]
fn a_dataset_that_cannot_be_listed_is_not_taken_for_empty() {
    let barred = HttpServer::start(|_| refusal(403, "accessDenied", "Access Denied"));
    assert_eq!(contents(&barred).unwrap_err().message, "Access Denied");
    let stranger = HttpServer::start(|_| Answer::new(404, "<html>"));
    assert!(contents(&stranger).unwrap_err().to_string().contains("api_endpoint"));
}

#[test]
fn authorizing_a_view_keeps_an_entry_that_was_added_meanwhile() {
    let server = HttpServer::start(|request| match (request.method.as_str(), request.header("If-Match")) {
        ("GET", _) => {
            Answer::json(json!({"etag": request.repeat.to_string(), "access": vec!["held"; request.repeat + 1]}))
        }
        (_, Some("0")) => refusal(412, "conditionNotMet", "changed"),
        _ => Answer::json(json!({})),
    });
    call(&server, json!({"method": "authorize", "of": {"project": "shop", "dataset": "data"}, "entry": "new"}))
        .unwrap();
    assert_eq!(server.received("/datasets/data")[3].json(), json!({"access": ["held", "held", "new"]}));
}
