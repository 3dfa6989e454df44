//! The sign-in of a password that is stored as a salted SHA-256. Redshift has added it to the protocol.

use bytes::{Buf, BytesMut};
use postgres_protocol::message::frontend::CopyData;
use sha2::{Digest, Sha256};

const REQUEST_CODE: u32 = 13;
const SHA_256: u32 = 0;

pub fn is_challenge(tag: u8, body: &[u8]) -> bool {
    tag == b'R' && body.starts_with(&REQUEST_CODE.to_be_bytes())
}

/// None if the challenge is malformed, or asks for another hash.
pub fn answer(mut challenge: &[u8], password: &[u8], out: &mut BytesMut) -> Option<()> {
    let (_code, algorithm) = (challenge.try_get_u32().ok()?, challenge.try_get_u32().ok()?);
    let mut sized = || {
        let length = challenge.try_get_u32().ok()? as usize;
        challenge.split_off(..length)
    };
    let (salt, server_nonce) = (sized().filter(|_| algorithm == SHA_256)?, sized()?);
    let nonce = rabbet_net::http::unique_id();
    let stored = Sha256::new().chain_update(password).chain_update(salt).finalize();
    let proof = Sha256::new().chain_update(stored).chain_update(server_nonce).chain_update(&nonce).finalize();
    let parts = [&proof[..], nonce.as_bytes()].map(|part| [&(part.len() as u32).to_be_bytes(), part].concat());
    // The answer has the tag of that message.
    CopyData::new(&parts.concat()[..]).ok().map(|message| message.write(out))
}
