//! A local HTTP server that answers as a test's script says, and records what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Received {
    pub method: String,
    pub path: String,
    query: String,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// How many earlier requests had this method and path.
    pub repeat: usize,
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn query(&self, name: &str) -> Option<String> {
        field(&self.query, name)
    }

    pub fn form(&self, name: &str) -> Option<String> {
        field(&self.text(), name)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

fn field(encoded: &str, name: &str) -> Option<String> {
    let (_, value) = encoded.split('&').filter_map(|pair| pair.split_once('=')).find(|(key, _)| *key == name)?;
    Some(percent_encoding::percent_decode_str(value).decode_utf8_lossy().into_owned())
}

pub struct Answer {
    /// Without one, the server reads the request and hangs up.
    status: Option<u16>,
    headers: String,
    body: Vec<u8>,
    is_cut: bool,
}

impl Answer {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status: Some(status), headers: String::new(), body: body.into(), is_cut: false }
    }

    pub fn json(body: Value) -> Self {
        Self::new(200, body.to_string())
    }

    /// Asks the client to come back at once, which keeps a test quick.
    pub fn busy(status: u16) -> Self {
        Self::new(status, "busy").header("Retry-After", "0")
    }

    pub fn hang_up() -> Self {
        Self { status: None, ..Self::new(0, "") }
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        Self { headers: format!("{}{name}: {value}\r\n", self.headers), ..self }
    }

    /// Hangs up half-way through the body.
    pub fn cut_short(self) -> Self {
        Self { is_cut: true, ..self }
    }

    pub fn gzipped(self) -> Self {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(&self.body).unwrap();
        Self { body: packer.finish().unwrap(), ..self }.header("Content-Encoding", "gzip")
    }
}

type Script = dyn Fn(&Received) -> Answer + Send + Sync;

/// Each connection has a thread, so a script may block one request while others are answered.
pub struct HttpServer {
    pub port: u16,
    /// Such as `http://127.0.0.1:4321`.
    pub url: String,
    log: Arc<Mutex<Vec<Received>>>,
}

impl HttpServer {
    pub fn start(script: impl Fn(&Received) -> Answer + Send + Sync + 'static) -> Self {
        Self::listen(Arc::new(script), None)
    }

    /// Serves HTTPS as `localhost`, and gives the file, in `folder`, of the authority that vouches for it.
    pub fn start_tls(folder: &Path, script: impl Fn(&Received) -> Answer + Send + Sync + 'static) -> (Self, PathBuf) {
        let commands = "key='-nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1'
            openssl req -x509 $key -subj /CN=root -keyout root.key -out root.crt
            echo subjectAltName=DNS:localhost > server.ext
            openssl req $key -subj /CN=localhost -keyout server.key |
                openssl x509 -req -CA root.crt -CAkey root.key -CAcreateserial -extfile server.ext -out server.crt";
        assert!(Command::new("sh").args(["-ec", commands]).current_dir(folder).output().unwrap().status.success());
        let certificate = CertificateDer::from_pem_file(folder.join("server.crt")).unwrap();
        let key = PrivateKeyDer::from_pem_file(folder.join("server.key")).unwrap();
        let builder = rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = builder.with_single_cert(vec![certificate], key).unwrap();
        (Self::listen(Arc::new(script), Some(Arc::new(config))), folder.join("root.crt"))
    }

    fn listen(script: Arc<Script>, tls: Option<Arc<rustls::ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let url = if tls.is_some() { format!("https://localhost:{port}") } else { format!("http://127.0.0.1:{port}") };
        let server = Self { port, url, log: Arc::default() };
        let log = server.log.clone();
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (script, log, tls) = (script.clone(), log.clone(), tls.clone());
                thread::spawn(move || match tls.map(|config| rustls::ServerConnection::new(config).unwrap()) {
                    Some(session) => serve(rustls::StreamOwned::new(session, socket), &*script, &log),
                    None => serve(socket, &*script, &log),
                });
            }
        });
        server
    }

    /// The requests so far whose path contains `part`.
    pub fn received(&self, part: &str) -> Vec<Received> {
        self.log.lock().iter().filter(|request| request.path.contains(part)).cloned().collect()
    }

    /// Blocks until a request has come whose path contains `part`.
    pub fn wait_for(&self, part: &str) {
        for _ in 0..6000 {
            if !self.received(part).is_empty() {
                return;
            }
            thread::sleep(Duration::from_millis(5));
        }
        panic!("no request for {part} came");
    }
}

/// A port on which nothing listens.
pub fn closed_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn serve(socket: impl Read + Write, script: &Script, log: &Mutex<Vec<Received>>) -> Option<()> {
    let mut socket = BufReader::new(socket);
    loop {
        let mut request = read_request(&mut socket)?;
        {
            let mut log = log.lock();
            request.repeat = log.iter().filter(|old| old.method == request.method && old.path == request.path).count();
            log.push(request.clone());
        }
        let Answer { status, headers, body, is_cut } = script(&request);
        let head = format!("HTTP/1.1 {} Scripted\r\n{headers}Content-Length: {}\r\n\r\n", status?, body.len());
        let sent = &body[..if is_cut { body.len() / 2 } else { body.len() }];
        socket.get_mut().write_all(&[head.as_bytes(), sent].concat()).ok()?;
        socket.get_mut().flush().ok().filter(|()| !is_cut)?;
    }
}

fn read_request(socket: &mut impl BufRead) -> Option<Received> {
    let mut lines = socket.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let headers = lines.filter_map(|line| line.split_once(':').map(|(k, v)| (k.into(), v.trim().into()))).collect();
    let mut words = first.split(' ');
    let (method, target) = (words.next()?.into(), words.next()?);
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let mut request = Received { method, path: path.into(), query: query.into(), headers, body: vec![], repeat: 0 };
    request.body = vec![0; request.header("Content-Length").map_or(0, |length| length.parse().unwrap())];
    socket.read_exact(&mut request.body).ok()?;
    Some(request)
}
