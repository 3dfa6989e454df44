use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use rabbet_net::http::Trust;
use rabbet_test_support::http_server::closed_port;

use super::*;

/// Gives its address, and what each client asked for. Every tunnel leads to `port` on this machine.
fn tunnel(port: u16, handshake: fn(&mut TcpStream) -> String) -> (String, Receiver<String>) {
    let (listener, (record, asked)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            record.send(handshake(&mut client)).unwrap();
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            for (mut from, mut to) in [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)] {
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
        }
    });
    (address, asked)
}

fn http_connect(client: &mut TcpStream) -> String {
    let head: Vec<_> = BufReader::new(&*client).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
    head.join("\n")
}

fn take(client: &mut TcpStream, count: u8) -> Vec<u8> {
    let mut bytes = vec![0; count.into()];
    client.read_exact(&mut bytes).unwrap();
    bytes
}

/// SOCKS 5 with a password. Gives the user, the password and the host.
fn socks(client: &mut TcpStream) -> String {
    let counted = |client: &mut TcpStream| {
        let count = take(client, 1)[0];
        String::from_utf8(take(client, count)).unwrap()
    };
    take(client, 1);
    counted(client);
    client.write_all(&[5, 2]).unwrap();
    take(client, 1);
    let (user, password) = (counted(client), counted(client));
    client.write_all(&[1, 0]).unwrap();
    let host = match take(client, 4)[3] {
        3 => counted(client),
        kind => format!("an address of {} bytes", take(client, if kind == 1 { 4 } else { 16 }).len()),
    };
    take(client, 2);
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
    format!("{user} {password} {host}")
}

fn with_variables(variables: &[(&str, &str)], trust: Trust) -> Client {
    let proxies = Proxies::named_in(&variables.iter().copied().collect());
    Client::new(Options { proxies: Some(proxies), network_retries: 0, trust, ..options() })
}

#[test]
fn each_scheme_goes_through_its_own_proxy_and_only_the_proxy_gets_its_password() {
    let folder = tempfile::tempdir().unwrap();
    let (secure, authority) = HttpServer::start_tls(folder.path(), |_| Answer::new(200, "secure"));
    let (for_https, asked) = tunnel(secure.port, http_connect);
    let for_http = HttpServer::start(|_| Answer::new(200, "forwarded"));
    let plain = HttpServer::start(|_| Answer::new(200, "direct"));
    let variables = [
        ("HTTPS_PROXY", &*format!("http://ann:p%40ss@{for_https}")),
        ("HTTP_PROXY", &format!("bob:word@127.0.0.1:{}", for_http.port)),
        ("ALL_PROXY", &format!("socks5://127.0.0.1:{}", closed_port())),
    ];
    let client = with_variables(&variables, Trust::Bundle(authority));

    assert_eq!(send(&client, Request::get(&secure.url)).unwrap().body, b"secure");
    let head = asked.try_recv().unwrap();
    assert!(head.starts_with(&format!("CONNECT localhost:{}", secure.port)) && head.contains("YW5uOnBAc3M="), "{head}");
    assert_eq!(secure.received("/")[0].header("Proxy-Authorization"), None);

    assert_eq!(send(&client, Request::get(&plain.url)).unwrap().body, b"forwarded");
    assert_eq!(for_http.received(&plain.url)[0].header("Proxy-Authorization"), Some("Basic Ym9iOndvcmQ="));

    let client = with_variables(&[variables[1], ("NO_PROXY", "127.0.0.0/8")], Trust::Usual);
    assert_eq!(send(&client, Request::get(&plain.url)).unwrap().body, b"direct");
}

#[test]
fn socks5h_leaves_the_name_to_the_proxy_and_socks5_does_not() {
    let server = HttpServer::start(|_| Answer::new(200, "through"));
    let (proxy, asked) = tunnel(server.port, socks);
    for (scheme, host) in [("socks5h", "localhost"), ("socks5", "an address")] {
        let client = with_variables(&[("all_proxy", &format!("{scheme}://ann:p%40ss@{proxy}"))], Trust::Usual);
        assert_eq!(send(&client, Request::get(format!("http://localhost:{}", server.port))).unwrap().body, b"through");
        assert!(asked.try_recv().unwrap().starts_with(&format!("ann p@ss {host}")));
    }
}

#[test]
fn a_proxy_that_is_down_is_named_and_not_passed_by() {
    let server = HttpServer::start(|_| Answer::new(200, ""));
    let client = with_variables(&[("http_proxy", &format!("ann:hunter2@127.0.0.1:{}", closed_port()))], Trust::Usual);
    let error = send(&client, Request::get(&server.url)).err().unwrap();
    assert!(error.message.contains("through the proxy") && !error.message.contains("hunter2"), "{error}");
    assert!(server.received("/").is_empty());
}
