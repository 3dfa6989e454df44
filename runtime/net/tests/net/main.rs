//! The HTTP client and cloud storage, against scripted servers and proxies.

mod proxies;
mod retries;
mod storage;

use rabbet_net::Result;
use rabbet_net::http::{Client, Interrupt, Options, Proxies, Request, Response, download};
use rabbet_test_support::http_server::{Answer, HttpServer};

/// With no proxy, whatever the environment says.
fn options() -> Options {
    Options { proxies: Some(Proxies::default()), ..Options::default() }
}

fn send(client: &Client, request: Request<'_>) -> Result<Response> {
    client.send(&request, &Interrupt::default())
}

fn redirect(location: &str) -> Answer {
    Answer::new(302, "").header("Location", location)
}

#[test]
fn a_download_follows_redirects_and_its_password_stays_with_its_host() {
    let mirror = HttpServer::start(|_| Answer::new(200, "the file"));
    let elsewhere = format!("{}/file", mirror.url);
    let origin = HttpServer::start(move |request| match request.path.as_str() {
        "/first" => redirect("second"),
        "/second" => redirect(&format!("http://{}/third", request.header("Host").unwrap())),
        _ => redirect(&elsewhere),
    });
    let url = format!("http://ann:p%40ss@127.0.0.1:{}/first?token=hunter2", origin.port);
    assert_eq!(download(&url).unwrap().body, b"the file");

    let own = origin.received("/");
    assert_eq!(own.iter().map(|it| it.header("Authorization")).collect::<Vec<_>>(), [Some("Basic YW5uOnBAc3M="); 3]);
    let other = &mirror.received("/")[0];
    assert_eq!((other.header("Authorization"), other.header("Referer"), other.query("token")), (None, None, None));
}

#[test]
fn a_circle_of_redirects_ends() {
    let server = HttpServer::start(|_| redirect("/again"));
    assert!(download(&server.url).err().unwrap().message.contains("redirects more than"));
}

#[test]
fn a_request_to_a_service_follows_no_redirect() {
    let server = HttpServer::start(|_| redirect("/elsewhere"));
    assert_eq!(send(&Client::new(options()), Request::get(&server.url).bearer("token")).unwrap().status, 302);
    assert!(server.received("/elsewhere").is_empty());
}

#[test]
fn an_answer_may_have_a_header_for_each_minute_of_a_day() {
    let progress = format!("{{\"read_rows\":\"{}\"}}", "9".repeat(180));
    let server = HttpServer::start(move |_| {
        (0..24 * 60).fold(Answer::new(200, "rows"), |answer, _| answer.header("X-ClickHouse-Progress", &progress))
    });
    assert_eq!(send(&Client::new(options()), Request::get(&server.url)).unwrap().body, b"rows");
}
