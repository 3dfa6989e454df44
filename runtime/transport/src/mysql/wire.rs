//! Carries the protocol's packets over a socket, with or without TLS, and reads their fields.

use std::io::{self, BufReader, Read, Write};

use rustls::{ClientConnection, StreamOwned};
use socket2::{SockAddr, Socket};

use super::profile::{Address, Profile};
use crate::{Error, ErrorKind, socket};

/// A packet of this length goes on in the next.
const FULL_PACKET: usize = 0xff_ffff;
/// The most that `max_allowed_packet` can be.
pub const MAX_MESSAGE: usize = 1 << 30;
const READ_BUFFER: usize = 64 << 10;

trait Channel: Read + Write + Send {}
impl<T: Read + Write + Send> Channel for T {}

pub struct Wire {
    pub socket: Socket,
    /// Whether nobody else can read what is sent.
    pub is_private: bool,
    /// The last message received.
    message: Vec<u8>,
    channel: BufReader<Box<dyn Channel>>,
    sequence: u8,
}

impl Wire {
    pub fn connect(profile: &Profile) -> io::Result<Self> {
        let addresses = match &profile.address {
            Address::Unix(file) => vec![SockAddr::unix(file)?],
            Address::Tcp { host, port } => socket::resolve(host, *port)?,
        };
        let mut opened = Err(io::Error::other("the host has no address"));
        for address in &addresses {
            opened = opened.or_else(|_| socket::open(address, profile.connect_timeout, None));
        }
        let socket = opened.map_err(name_the_end)?;
        let channel: Box<dyn Channel> = Box::new(socket.try_clone()?);
        let (channel, is_private) =
            (BufReader::with_capacity(READ_BUFFER, channel), matches!(profile.address, Address::Unix(_)));
        Ok(Self { socket, is_private, message: Vec::new(), channel, sequence: 0 })
    }

    /// Whatever came unencrypted and has not been read is dropped: it could be anyone's.
    pub fn start_tls(&mut self, mut tls: ClientConnection) -> io::Result<()> {
        crate::tls::handshake(&mut tls, &mut self.socket).map_err(name_the_end)?.map_err(io::Error::other)?;
        self.channel = BufReader::with_capacity(READ_BUFFER, Box::new(StreamOwned::new(tls, self.socket.try_clone()?)));
        self.is_private = true;
        Ok(())
    }

    pub fn command(&mut self, code: u8, argument: &[u8]) -> io::Result<()> {
        self.sequence = 0;
        self.send(&[&[code], argument].concat())
    }

    pub fn send(&mut self, message: &[u8]) -> io::Result<()> {
        let ending = message.len().is_multiple_of(FULL_PACKET).then_some(&[][..]);
        for part in message.chunks(FULL_PACKET).chain(ending) {
            let [a, b, c, ..] = part.len().to_le_bytes();
            self.channel.get_mut().write_all(&[&[a, b, c, self.sequence], part].concat())?;
            self.sequence = self.sequence.wrapping_add(1);
        }
        self.channel.get_mut().flush()
    }

    pub fn receive(&mut self) -> io::Result<Reader<'_>> {
        self.message.clear();
        loop {
            let mut header = [0; 4];
            self.channel.read_exact(&mut header).map_err(name_the_end)?;
            let [a, b, c, sequence] = header;
            let (start, length) = (self.message.len(), u32::from_le_bytes([a, b, c, 0]) as usize);
            if start + length > MAX_MESSAGE {
                return Err(malformed());
            }
            self.sequence = sequence.wrapping_add(1);
            self.message.resize(start + length, 0);
            self.channel.read_exact(&mut self.message[start..]).map_err(name_the_end)?;
            if length < FULL_PACKET {
                return Ok(Reader(&self.message));
            }
        }
    }
}

fn name_the_end(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => io::Error::other("the server closed the connection"),
        _ if socket::is_timeout(&error) => io::Error::other("it did not answer within `connect_timeout`"),
        _ => error,
    }
}

pub fn malformed() -> io::Error {
    io::Error::other("what answers there does not speak MySQL's protocol")
}

/// What is left of a message.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> io::Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(malformed)
    }

    pub fn number(&mut self, width: usize) -> io::Result<u64> {
        Ok(self.bytes(width)?.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte)))
    }

    /// A number whose first byte tells its width.
    pub fn count(&mut self) -> io::Result<u64> {
        match self.number(1)? {
            0xfc => self.number(2),
            0xfd => self.number(3),
            0xfe => self.number(8),
            small => Ok(small),
        }
    }

    /// Counted bytes, or a null.
    pub fn cell(&mut self) -> io::Result<Option<&'a [u8]>> {
        if let [0xfb, rest @ ..] = self.0 {
            self.0 = rest;
            return Ok(None);
        }
        let length = usize::try_from(self.count()?).map_err(|_| malformed())?;
        self.bytes(length).map(Some)
    }

    /// The text up to a NUL, or to the end.
    pub fn word(&mut self) -> String {
        let mut parts = self.0.splitn(2, |byte| *byte == 0);
        let word = String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned();
        self.0 = parts.next().unwrap_or_default();
        word
    }

    /// The error, if the message is one.
    pub fn error(self) -> Option<Error> {
        let [0xff, low, high, rest @ ..] = self.0 else { return None };
        let text = if rest.starts_with(b"#") { rest.get(6..).unwrap_or_default() } else { rest };
        let code = u16::from_le_bytes([*low, *high]);
        let kind = if code == 1317 { ErrorKind::Cancelled } else { ErrorKind::Statement };
        let mut error = Error::new(kind, format!("{} (error {code})", String::from_utf8_lossy(text)));
        error.code = Some(code.to_string());
        Some(error)
    }
}
