use rabbet_test_support::parquet_file;

use super::*;

fn with_stage(storage: &HttpServer) -> HttpServer {
    let stage = json!({"stageInfo": {"locationType": "GCS", "presignedUrl": format!("{}/file", storage.url)}});
    serve(move |_| success(stage.clone()))
}

#[test]
fn a_file_goes_where_the_answer_to_a_put_says_without_the_sessions_token() {
    let storage = HttpServer::start(|_| Answer::new(200, ""));
    let server = with_stage(&storage);
    let uploaded = connect(&server).upload(parquet_file(), "@~/x/").unwrap().unwrap();
    assert_eq!(uploaded.path, "@~/x/part_1.parquet");
    assert!(statements(&server)[0].starts_with("put file://part_1.parquet @~/x/ "));
    let stored = &storage.received("/")[0];
    assert!(stored.body == b"PAR1" && stored.header("Authorization").is_none());
}

#[test]
fn a_put_in_a_users_sql_is_refused_since_no_file_would_move() {
    let server = serve(|_| number(1));
    assert!(connect(&server).run("/* hook */ PUT file://a.csv @~", rabbet_transport::Fetch::All).is_err());
    assert!(statements(&server).is_empty());
}

#[test]
fn a_refused_upload_fails() {
    let server = with_stage(&HttpServer::start(|_| Answer::new(403, "")));
    assert!(connect(&server).upload(parquet_file(), "@~/x/").err().unwrap().message.contains("HTTP 403"));
}
