//! Carries the protocol's messages over a socket, with or without TLS.

use std::io::{self, ErrorKind as IoKind, Read, Write};
use std::thread;
use std::time::Duration;

use bytes::BytesMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::{ErrorFields, Message};
use postgres_protocol::message::frontend;
use rustls::ClientConnection;
use socket2::Socket;

use rabbet_net::tls::{HandshakeError, handshake};
use rabbet_transport::{Error, ErrorKind, Notice};

/// Any socket's buffer takes this much without waiting for the server.
const SMALL_WRITE: usize = 4096;

pub struct Wire {
    pub socket: Socket,
    pub tls: Option<ClientConnection>,
    /// Messages to be sent by the next [`Self::flush`].
    pub outbox: BytesMut,
    inbox: BytesMut,
    scratch: Vec<u8>,
}

impl Wire {
    pub fn new(socket: Socket) -> Self {
        Self { socket, tls: None, outbox: BytesMut::new(), inbox: BytesMut::new(), scratch: vec![0; 16 << 10] }
    }

    /// Asks the server whether it speaks TLS.
    pub fn offer_tls(&mut self) -> io::Result<bool> {
        frontend::ssl_request(&mut self.outbox);
        self.flush()?;
        // One byte and no more: what follows it unencrypted could be anyone's.
        let mut answer = [0];
        self.socket.read_exact(&mut answer)?;
        match answer {
            [b'S'] => Ok(true),
            [b'N'] => Ok(false),
            _ => Err(io::Error::other("what answers there is not Postgres, or cannot take a connection now")),
        }
    }

    pub fn start_tls(&mut self, mut tls: ClientConnection) -> io::Result<Result<(), HandshakeError>> {
        Ok(handshake(&mut tls, &mut self.socket)?.map(|()| {
            tls.set_buffer_limit(None);
            self.tls = Some(tls);
        }))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let plain = self.outbox.split();
        let Some(tls) = &mut self.tls else { return self.send(&plain) };
        tls.writer().write_all(&plain)?;
        let mut sealed = Vec::with_capacity(plain.len() + 256);
        while tls.wants_write() {
            tls.write_tls(&mut sealed)?;
        }
        self.send(&sealed)
    }

    /// A server that waits for its answers to be read stops reading, so a long write must read as it goes.
    fn send(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        if bytes.len() <= SMALL_WRITE {
            return self.socket.write_all(bytes);
        }
        self.socket.set_nonblocking(true)?;
        let outcome = (|| {
            while !bytes.is_empty() {
                let written = unless_blocked(self.socket.write(bytes))?;
                bytes = &bytes[written.unwrap_or(0)..];
                if unless_blocked(self.fill())?.is_none() && written.is_none() {
                    thread::sleep(Duration::from_micros(250));
                }
            }
            Ok(())
        })();
        self.socket.set_nonblocking(false).and(outcome)
    }

    fn fill(&mut self) -> io::Result<()> {
        let count = match self.socket.read(&mut self.scratch) {
            Ok(0) => return Err(io::Error::new(IoKind::UnexpectedEof, "the server closed the connection")),
            Err(error) if error.kind() == IoKind::Interrupted => return Ok(()),
            read => read?,
        };
        let mut received = &self.scratch[..count];
        let Some(tls) = &mut self.tls else {
            self.inbox.extend_from_slice(received);
            return Ok(());
        };
        // After the server's goodbye rustls takes no more.
        while !received.is_empty() && tls.read_tls(&mut received)? > 0 {
            let opened = tls.process_new_packets().map_err(io::Error::other)?.plaintext_bytes_to_read();
            let start = self.inbox.len();
            self.inbox.resize(start + opened, 0);
            tls.reader().read_exact(&mut self.inbox[start..])?;
        }
        Ok(())
    }

    pub fn receive(&mut self) -> io::Result<Message> {
        loop {
            match self.received()? {
                Some(message) => return Ok(message),
                None => self.fill()?,
            }
        }
    }

    /// The body of the next message, if it is a short one that `is_wanted` knows by its tag and its start.
    pub fn take_if(&mut self, is_wanted: fn(u8, &[u8]) -> bool) -> io::Result<Option<BytesMut>> {
        loop {
            match self.inbox[..] {
                [tag, 0, 0, high, low, ref body @ ..] => {
                    let length = usize::from(u16::from_be_bytes([high, low]));
                    if let Some(body) = body.get(..length.saturating_sub(4)) {
                        let is_taken = length >= 4 && is_wanted(tag, body);
                        return Ok(is_taken.then(|| self.inbox.split_to(1 + length).split_off(5)));
                    }
                }
                [_, _, _, _, _, ..] => return Ok(None),
                _ => {}
            }
            self.fill()?;
        }
    }

    /// A message that has already arrived.
    pub fn received(&mut self) -> io::Result<Option<Message>> {
        // Every message's tag is a letter or a digit, and none is over 1 GiB; the parser would reserve any length.
        if matches!(self.inbox[..], [tag, length, ..] if !tag.is_ascii_alphanumeric() || length > 0x40) {
            return Err(io::Error::other("what answers there does not speak Postgres's protocol"));
        }
        Message::parse(&mut self.inbox)
    }
}

fn unless_blocked<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.kind(), IoKind::WouldBlock | IoKind::Interrupted) => Ok(None),
        outcome => outcome.map(Some),
    }
}

pub fn server_error(fields: ErrorFields<'_>) -> Error {
    let (mut error, severity) = read_report(fields);
    if matches!(severity.as_str(), "FATAL" | "PANIC") {
        error.kind = ErrorKind::Lost;
    } else if error.code.as_deref() == Some("57014") {
        error.kind = ErrorKind::Cancelled;
    }
    error
}

pub fn server_notice(fields: ErrorFields<'_>) -> Notice {
    let (mut report, severity) = read_report(fields);
    report.context = None;
    // A hook's own `begin` or `commit` that finds nothing to do. Packages send them to be sure.
    let severity = if matches!(report.code.as_deref(), Some("25001" | "25P01")) { "NOTICE".into() } else { severity };
    Notice { severity, message: report.to_string() }
}

fn read_report(mut fields: ErrorFields<'_>) -> (Error, String) {
    let (mut report, mut severity) = (Error::statement(""), String::new());
    while let Ok(Some(field)) = fields.next() {
        let text = String::from_utf8_lossy(field.value_bytes()).into_owned();
        match field.type_() {
            // `V`, which is never translated, follows `S`.
            b'S' | b'V' => severity = text,
            b'M' => report.message = text,
            b'D' => report.detail = Some(text),
            b'H' => report.hint = Some(text),
            b'W' => report.context = Some(text),
            b'C' => report.code = Some(text),
            b'P' => report.position = text.parse().ok(),
            _ => {}
        }
    }
    (report, severity)
}
