//! Tells the server's packets apart by their first byte, and has mysql_common parse them.

use std::io;
use std::panic::catch_unwind;

use mysql_common::constants::CapabilityFlags;
use mysql_common::io::{ParseBuf, ReadMysqlExt};
use mysql_common::packets::{
    AuthMoreData, AuthSwitchRequest, CommonOkPacket, ErrPacket, HandshakePacket, OkPacket, OkPacketDeserializer,
    OkPacketKind, OldEofPacket,
};
use mysql_common::proto::MyDeserialize;
use rabbet_transport::{Error, ErrorKind};

const PROTOCOL_VERSION: u8 = 10;
const ERROR_HEADER: u8 = 0xff;
const AUTH_SWITCH_HEADER: u8 = 0xfe;
const NULL_CELL: u8 = 0xfb;
/// A row that starts with the same byte as an EOF packet is 16 MiB long at least.
const MAX_EOF_LENGTH: usize = 8;
const ER_QUERY_INTERRUPTED: u16 = 1317;

pub fn malformed() -> io::Error {
    io::Error::other("what answers there does not speak MySQL's protocol")
}

pub fn parse<'a, T: MyDeserialize<'a>>(packet: &'a [u8], context: T::Ctx) -> io::Result<T> {
    ParseBuf(packet).parse(context).map_err(|_| malformed())
}

/// The error, if the packet is one.
pub fn error(packet: &[u8]) -> Option<Error> {
    // An error in place of the handshake has no SQLSTATE.
    let capabilities = match packet {
        [ERROR_HEADER, _, _, b'#', ..] => CapabilityFlags::CLIENT_PROTOCOL_41,
        [ERROR_HEADER, ..] => CapabilityFlags::empty(),
        _ => return None,
    };
    let Ok(ErrPacket::Error(sent)) = parse(packet, capabilities) else {
        return Some(Error::statement(malformed().to_string()));
    };
    let code = sent.error_code();
    let kind = if code == ER_QUERY_INTERRUPTED { ErrorKind::Cancelled } else { ErrorKind::Statement };
    let mut error = Error::new(kind, format!("{} (error {code})", sent.message_str()));
    error.code = Some(code.to_string());
    Some(error)
}

pub fn handshake(packet: &[u8]) -> io::Result<HandshakePacket<'_>> {
    // Where overflow is checked, mysql_common panics on some lengths of the nonce.
    let handshake: HandshakePacket<'_> = catch_unwind(|| parse(packet, ())).map_err(|_| malformed())??;
    if handshake.protocol_version() == PROTOCOL_VERSION { Ok(handshake) } else { Err(malformed()) }
}

/// The server's answer to a step of signing in.
pub enum AuthReply<'a> {
    Accepted,
    Switch(AuthSwitchRequest<'a>),
    MoreData(AuthMoreData<'a>),
}

impl<'a> AuthReply<'a> {
    pub fn parse(packet: &'a [u8]) -> io::Result<Self> {
        match packet.first() {
            Some(&CommonOkPacket::HEADER) => Ok(Self::Accepted),
            Some(&AUTH_SWITCH_HEADER) => parse(packet, ()).map(Self::Switch),
            _ => parse(packet, ()).map(Self::MoreData),
        }
    }
}

/// The first packet of a statement's result.
pub enum ResultStart<'a> {
    Done(OkPacket<'a>),
    Rows { column_count: u64 },
}

impl<'a> ResultStart<'a> {
    pub fn parse(mut packet: &'a [u8]) -> io::Result<Self> {
        if packet.first() == Some(&CommonOkPacket::HEADER) {
            return ok_packet::<CommonOkPacket>(packet).map(Self::Done);
        }
        // A request for a local file is no number, and so is refused here.
        Ok(Self::Rows { column_count: packet.read_lenenc_int().map_err(|_| malformed())? })
    }
}

/// The status after the last row, if the packet is that and not a row.
pub fn end_of_rows(packet: &[u8]) -> io::Result<Option<OkPacket<'_>>> {
    let is_end = packet.first() == Some(&OldEofPacket::HEADER) && packet.len() <= MAX_EOF_LENGTH;
    is_end.then(|| ok_packet::<OldEofPacket>(packet)).transpose()
}

/// Takes the next cell off a row, with no copy. None is a null.
pub fn next_cell<'a>(row: &mut ParseBuf<'a>) -> io::Result<Option<&'a [u8]>> {
    if let [NULL_CELL, rest @ ..] = row.0 {
        row.0 = rest;
        return Ok(None);
    }
    row.checked_eat_lenenc_str().map(Some).ok_or_else(malformed)
}

fn ok_packet<Kind: OkPacketKind>(packet: &[u8]) -> io::Result<OkPacket<'_>> {
    parse(packet, CapabilityFlags::CLIENT_PROTOCOL_41).map(OkPacketDeserializer::<Kind>::into_inner)
}
