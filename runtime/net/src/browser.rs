//! Sends a person to a sign-in page, and waits on loopback for the browser to come back with the result.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use url::{Url, form_urlencoded};

use crate::http::Interrupt;
use crate::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(120);
const CHECK_INTERVAL: Duration = Duration::from_millis(50);
const MAX_REQUEST_BYTES: usize = 64 << 10;
const CLOSING_WORDS: &str = "rabbet has the result of your sign-in. You can close this page.";

/// What the browser brought, in its address or in its body.
pub type Parameters = HashMap<String, String>;

/// Opens the page of a sign-in, and prints its address for a machine that has no browser.
pub fn open(page: &str) -> Result<()> {
    let page = announce(page)?;
    std::thread::spawn(move || webbrowser::open(page.as_str()));
    Ok(())
}

/// Only prints the address.
pub fn announce(page: &str) -> Result<Url> {
    // Anything else would have the system start a program of the server's choosing.
    let page = Url::parse(page).ok().filter(|page| matches!(page.scheme(), "https" | "http"));
    let page = page.ok_or_else(|| Error::config("the server named no web page to sign in at"))?;
    // The address can hold a secret of this sign-in, so it goes to the person and not to the log.
    let _ = writeln!(io::stderr(), "Sign in with your browser. If no page has opened, go to:\n{page}");
    Ok(page)
}

pub struct Callback {
    listener: TcpListener,
    pub port: u16,
}

impl Callback {
    /// Port 0 takes any that is free.
    pub fn listen(port: u16) -> Result<Self> {
        let listening = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|listener| {
            listener.set_nonblocking(true)?;
            Ok(Self { port: listener.local_addr()?.port(), listener })
        });
        listening.map_err(|error| {
            Error::config(format!("the browser cannot hand a sign-in back on port {port}: {error}"))
                .hint("end the program that has the port, which may be another sign-in")
        })
    }

    /// Opens the page, and gives the first visit that `is_result` accepts. Only pages of `origin` may post one.
    pub fn visit(
        self,
        page: &str,
        origin: &str,
        is_result: impl Fn(&Parameters) -> bool,
        interrupt: &Interrupt,
    ) -> Result<Parameters> {
        open(page)?;
        let ((visits, arrived), started) = (mpsc::channel(), Instant::now());
        while started.elapsed() < PATIENCE {
            while let Ok((stream, _)) = self.listener.accept() {
                // Browsers open connections that they may never use.
                let (visits, origin) = (visits.clone(), origin.to_owned());
                std::thread::spawn(move || answer(stream, &origin).map(|parameters| visits.send(parameters)).is_ok());
            }
            if let Some(result) = arrived.try_iter().find(&is_result) {
                return Ok(result);
            }
            interrupt.sleep(CHECK_INTERVAL)?;
        }
        Err(Error::config("nobody signed in with a browser within two minutes")
            .hint("on a machine with no browser, use a key or a token"))
    }
}

struct Visit {
    method: String,
    query: String,
    origin: Option<String>,
    body: Vec<u8>,
}

fn answer(mut stream: TcpStream, origin: &str) -> io::Result<Parameters> {
    stream.set_nonblocking(false)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    let visit = read(&mut stream)?;
    let form = |bytes| form_urlencoded::parse(bytes).into_owned().collect();
    let is_own = visit.origin.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(origin));
    let (parameters, text) = match visit.method.as_str() {
        "GET" => (form(visit.query.as_bytes()), CLOSING_WORDS),
        "POST" if is_own => {
            let object = serde_json::from_slice::<serde_json::Map<_, _>>(&visit.body);
            let text = |(name, value): (String, serde_json::Value)| Some((name, value.as_str()?.to_owned()));
            let parameters = object.map_or_else(|_| form(&visit.body), |it| it.into_iter().filter_map(text).collect());
            (parameters, r#"{"consent": true}"#)
        }
        _ => (Parameters::new(), ""),
    };
    let allowed = format!("Access-Control-Allow-Origin: {origin}\r\nAccess-Control-Allow-Headers: Content-Type\r\n");
    let head = format!("HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nConnection: close\r\n{allowed}");
    write!(stream, "{head}Content-Length: {}\r\n\r\n{text}", text.len())?;
    Ok(parameters)
}

fn read(stream: &mut TcpStream) -> io::Result<Visit> {
    let (mut buffer, mut filled) = (vec![0; MAX_REQUEST_BYTES], 0);
    loop {
        match stream.read(&mut buffer[filled..])? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => filled += count,
        }
        let mut headers = [httparse::EMPTY_HEADER; 100];
        let mut request = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(start) = request.parse(&buffer[..filled]).map_err(io::Error::other)? else {
            continue;
        };
        let header = |name: &str| {
            let found = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
            found.map(|header| String::from_utf8_lossy(header.value).into_owned())
        };
        let length = header("Content-Length").and_then(|digits| digits.parse().ok()).unwrap_or(0);
        if filled - start >= length {
            return Ok(Visit {
                method: request.method.unwrap_or_default().to_owned(),
                query: request.path.and_then(|path| path.split_once('?')).unwrap_or_default().1.to_owned(),
                origin: header("Origin"),
                body: buffer[start..filled].to_vec(),
            });
        }
    }
}
