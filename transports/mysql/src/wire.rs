//! Carries the protocol's packets over a socket, with or without TLS.

use std::io::{self, Read, Write};

use bytes::{Buf, BytesMut};
use mysql_common::constants::Command;
use mysql_common::proto::MySerialize;
use mysql_common::proto::codec::PacketCodec;
use mysql_common::proto::codec::error::PacketCodecError;
use mysql_common::proto::sync_framed::MySyncFramed;
use rabbet_net::{socket, tls};
use rustls::{ClientConnection, StreamOwned};
use socket2::{SockAddr, Socket};

use crate::packets::{self, malformed};
use crate::profile::{Address, Profile};

/// The most that `max_allowed_packet` can be.
pub const MAX_PACKET_LENGTH: u32 = 1 << 30;
const READ_BUFFER_SIZE: usize = 64 << 10;

trait Stream: Read + Write + Send {}
impl<T: Read + Write + Send> Stream for T {}

pub struct Wire {
    pub socket: Socket,
    /// Whether nobody else can read what is sent.
    pub is_private: bool,
    framed: MySyncFramed<Box<dyn Stream>>,
    /// The last one received. Cells are borrowed from it.
    packet: Vec<u8>,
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
        let socket = opened.map_err(explain)?;
        let mut codec = PacketCodec::default();
        codec.max_allowed_packet = MAX_PACKET_LENGTH as usize;
        let framed = frame(socket.try_clone()?, codec);
        Ok(Self { socket, is_private: matches!(profile.address, Address::Unix(_)), framed, packet: Vec::new() })
    }

    /// Whatever came unencrypted and has not been read is dropped: it could be anyone's.
    pub fn start_tls(&mut self, mut client: ClientConnection) -> io::Result<()> {
        tls::handshake(&mut client, &mut self.socket).map_err(explain)?.map_err(io::Error::other)?;
        let codec = std::mem::take(self.framed.codec_mut());
        self.framed = frame(StreamOwned::new(client, self.socket.try_clone()?), codec);
        self.is_private = true;
        Ok(())
    }

    pub fn command(&mut self, command: Command, argument: &[u8]) -> io::Result<()> {
        self.framed.codec_mut().reset_seq_id();
        self.send(Buf::chain(&[command as u8][..], argument))
    }

    pub fn send_packet(&mut self, packet: &impl MySerialize) -> io::Result<()> {
        let mut bytes = Vec::new();
        packet.serialize(&mut bytes);
        self.send(bytes.as_slice())
    }

    pub fn send(&mut self, mut payload: impl Buf) -> io::Result<()> {
        self.framed.send(&mut payload).map_err(from_codec)
    }

    pub fn receive(&mut self) -> io::Result<&[u8]> {
        self.packet.clear();
        match self.framed.next_packet(&mut self.packet) {
            Ok(true) => Ok(&self.packet),
            Ok(false) => Err(explain(io::ErrorKind::UnexpectedEof.into())),
            // A server that hangs up says why out of turn.
            Err(PacketCodecError::PacketsOutOfSync) if packets::error(&self.packet).is_some() => Ok(&self.packet),
            Err(error) => Err(from_codec(error)),
        }
    }
}

fn frame(stream: impl Stream + 'static, codec: PacketCodec) -> MySyncFramed<Box<dyn Stream>> {
    MySyncFramed::construct(BytesMut::with_capacity(READ_BUFFER_SIZE), BytesMut::new(), codec, Box::new(stream))
}

fn from_codec(error: PacketCodecError) -> io::Error {
    match error {
        PacketCodecError::Io(error) => explain(error),
        _ => malformed(),
    }
}

fn explain(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => io::Error::other("the server closed the connection"),
        _ if socket::is_timeout(&error) => io::Error::other("it did not answer within `connect_timeout`"),
        _ => error,
    }
}
