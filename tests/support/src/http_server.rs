//! A local HTTP server that answers as a test's script says, and records what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::Value;
use socket2::{Domain, Socket, Type};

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

/// How the network fails for a while.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    Refused,
    /// Each connection is accepted and closed, which also breaks a TLS handshake.
    Reset,
    /// Each connection is accepted and left unread.
    Silence,
    /// Each connection gets bytes that are neither TLS nor HTTP.
    Garbage,
    /// A proxy answers with this status.
    Gateway(u16),
}

/// Those that a client notices at once.
pub const LOUD_GAPS: [Gap; 6] =
    [Gap::Refused, Gap::Reset, Gap::Garbage, Gap::Gateway(502), Gap::Gateway(503), Gap::Gateway(504)];

pub struct Answer {
    /// Without one, the server reads the request and hangs up.
    status: Option<u16>,
    headers: String,
    body: Vec<u8>,
    is_cut: bool,
    gap: Option<(Gap, Duration)>,
}

impl Answer {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status: Some(status), headers: String::new(), body: body.into(), is_cut: false, gap: None }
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

    /// Holds the connection open for longer than any test runs.
    pub fn never() -> Self {
        thread::sleep(Duration::from_secs(3600));
        Self::hang_up()
    }

    /// The gap starts as this answer is sent.
    pub fn then_gap(self, gap: Gap, length: Duration) -> Self {
        Self { gap: Some((gap, length)), ..self }.header("Connection", "close")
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
    state: Arc<State>,
}

struct State {
    script: Box<Script>,
    tls: Option<Arc<rustls::ServerConfig>>,
    address: SocketAddr,
    log: Mutex<Vec<Received>>,
    /// With the moment at which it ends.
    gap: Mutex<Option<(Gap, Instant)>>,
    connections: Mutex<Vec<Weak<TcpStream>>>,
}

impl HttpServer {
    pub fn start(script: impl Fn(&Received) -> Answer + Send + Sync + 'static) -> Self {
        Self::listen(Box::new(script), None)
    }

    /// Serves HTTPS as `localhost`, and gives the file, in `folder`, of the authority that vouches for it.
    pub fn start_tls(folder: &Path, script: impl Fn(&Received) -> Answer + Send + Sync + 'static) -> (Self, PathBuf) {
        Self::listen_with_tls(folder, Box::new(script), false)
    }

    /// A client must show a certificate of the same authority, such as `server.crt` with `server.key`.
    pub fn start_mutual_tls(
        folder: &Path,
        script: impl Fn(&Received) -> Answer + Send + Sync + 'static,
    ) -> (Self, PathBuf) {
        Self::listen_with_tls(folder, Box::new(script), true)
    }

    fn listen_with_tls(folder: &Path, script: Box<Script>, is_mutual: bool) -> (Self, PathBuf) {
        let commands = "key='-nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1'
            openssl req -x509 $key -subj /CN=root -keyout root.key -out root.crt
            echo subjectAltName=DNS:localhost > server.ext
            openssl req $key -subj /CN=localhost -keyout server.key |
                openssl x509 -req -CA root.crt -CAkey root.key -CAcreateserial -extfile server.ext -out server.crt";
        assert!(Command::new("sh").args(["-ec", commands]).current_dir(folder).output().unwrap().status.success());
        let certificate = CertificateDer::from_pem_file(folder.join("server.crt")).unwrap();
        let key = PrivateKeyDer::from_pem_file(folder.join("server.key")).unwrap();
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let mut roots = rustls::RootCertStore::empty();
        roots.add(CertificateDer::from_pem_file(folder.join("root.crt")).unwrap()).unwrap();
        let clients = rustls::server::WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone());
        let builder =
            rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let builder = match is_mutual {
            true => builder.with_client_cert_verifier(clients.build().unwrap()),
            false => builder.with_no_client_auth(),
        };
        let config = builder.with_single_cert(vec![certificate], key).unwrap();
        (Self::listen(script, Some(Arc::new(config))), folder.join("root.crt"))
    }

    fn listen(script: Box<Script>, tls: Option<Arc<rustls::ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, port) = listener.local_addr().map(|address| (address, address.port())).unwrap();
        let url = if tls.is_some() { format!("https://localhost:{port}") } else { format!("http://127.0.0.1:{port}") };
        let (log, gap, connections) = Default::default();
        let state = Arc::new(State { script, tls, address, log, gap, connections });
        let server = Self { port, url, state: state.clone() };
        thread::spawn(move || state.accept(listener));
        server
    }

    /// Starts a gap between two requests. No script sees what is sent during it.
    pub fn start_gap(&self, gap: Gap, length: Duration) {
        let connections = std::mem::take(&mut *self.state.connections.lock());
        for connection in connections.iter().filter_map(Weak::upgrade) {
            let _ = connection.shutdown(Shutdown::Write);
        }
        // A client that has not seen the close yet would take its next request for one that may have arrived.
        while connections.iter().any(|connection| connection.strong_count() > 0) {
            thread::sleep(Duration::from_millis(1));
        }
        self.state.start_gap(gap, length);
    }

    /// The requests so far whose path contains `part`.
    pub fn received(&self, part: &str) -> Vec<Received> {
        self.state.log.lock().iter().filter(|request| request.path.contains(part)).cloned().collect()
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

impl State {
    fn gap(&self) -> Option<(Gap, Duration)> {
        let (gap, end) = (*self.gap.lock())?;
        Some((gap, end.checked_duration_since(Instant::now())?))
    }

    fn start_gap(&self, gap: Gap, length: Duration) {
        *self.gap.lock() = Some((gap, Instant::now() + length));
        // Wakes the thread that accepts, until it has stopped listening.
        while gap == Gap::Refused && self.gap().is_some() && TcpStream::connect(self.address).is_ok() {
            thread::sleep(Duration::from_millis(1));
        }
    }

    fn accept(self: Arc<Self>, mut listener: TcpListener) {
        while let Ok((socket, _)) = listener.accept() {
            if let Some((Gap::Refused, left)) = self.gap() {
                drop((socket, listener));
                listener = self.listen_after(left);
                continue;
            }
            let (state, socket) = (self.clone(), Arc::new(socket));
            self.connections.lock().push(Arc::downgrade(&socket));
            thread::spawn(move || state.greet(&socket));
        }
    }

    /// The port stays bound meanwhile, so that no other test gets it.
    fn listen_after(&self, pause: Duration) -> TcpListener {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        socket.set_reuse_address(true).unwrap();
        // A program that another test is just starting holds a copy of the old listener for a moment.
        while socket.bind(&self.address.into()).is_err() {
            thread::sleep(Duration::from_millis(1));
        }
        thread::sleep(pause);
        socket.listen(128).unwrap();
        socket.into()
    }

    fn greet(&self, mut socket: &TcpStream) -> Option<()> {
        match (self.gap(), self.tls.clone()) {
            (Some((Gap::Reset, _)), _) => None,
            (Some((Gap::Garbage, _)), _) => {
                socket.read(&mut [0; 1 << 16]).and_then(|_| socket.write_all(b"no\r\n\r\n")).ok()
            }
            (Some((Gap::Silence, _)), _) => Answer::never().status.map(drop),
            (_, Some(tls)) => self.serve(rustls::StreamOwned::new(rustls::ServerConnection::new(tls).unwrap(), socket)),
            (_, None) => self.serve(socket),
        }
    }

    fn serve(&self, socket: impl Read + Write) -> Option<()> {
        let mut socket = BufReader::new(socket);
        loop {
            let request = read_request(&mut socket)?;
            let Answer { status, headers, body, is_cut, gap } = match self.gap() {
                Some((Gap::Gateway(status), _)) => Answer::new(status, "the proxy reached nobody"),
                Some((Gap::Silence, _)) => Answer::never(),
                Some(_) => Answer::hang_up(),
                None => (self.script)(&self.record(request)),
            };
            if let Some((gap, length)) = gap {
                self.start_gap(gap, length);
            }
            let head = format!("HTTP/1.1 {} Scripted\r\n{headers}Content-Length: {}\r\n\r\n", status?, body.len());
            let sent = &body[..if is_cut { body.len() / 2 } else { body.len() }];
            socket.get_mut().write_all(&[head.as_bytes(), sent].concat()).ok()?;
            socket.get_mut().flush().ok().filter(|()| !is_cut)?;
        }
    }

    fn record(&self, mut request: Received) -> Received {
        let mut log = self.log.lock();
        request.repeat = log.iter().filter(|old| old.method == request.method && old.path == request.path).count();
        log.push(request.clone());
        request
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

/// Runs `check` for each of the [`LOUD_GAPS`], all at once.
pub fn for_each_gap(check: impl Fn(Gap) + Sync) {
    thread::scope(|scope| {
        for (gap, check) in LOUD_GAPS.map(|gap| (gap, &check)) {
            thread::Builder::new().name(format!("{gap:?}")).spawn_scoped(scope, move || check(gap)).unwrap();
        }
    });
}
