//! What no real server can be made to send, on a scripted one. The tests on MariaDB and MySQL are the binary's.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener};
use std::thread;

use mysql_common::scramble::create_response_for_ed25519;
use rabbet_transport::{Cell, Fetch, Reply, Result};
use rabbet_transport_mysql::PROTOCOL;
use serde_json::json;

/// A sequence number and a payload.
type Packet = (u8, Vec<u8>);

const OK: &[u8] = b"\0\0\0\x02\0\0\0";
const EOF: &[u8] = b"\xfe\0\0\x02\0";

fn handshake() -> Packet {
    let fixed = b"\x01\0\0\0abcdefgh\0\xff\xf7\x2d\x02\0\xff\x81\x15\0\0\0\0\0\0\0\0\0\0";
    (0, [&b"\x0a9.6.0\0"[..], fixed, b"ijklmnopqrst\0mysql_native_password\0"].concat())
}

/// Up to the first statement of the caller's.
fn signed_in() -> Vec<Packet> {
    vec![handshake(), (2, OK.into()), (1, OK.into())]
}

fn one_row() -> Vec<Packet> {
    let column = b"\x03def\0\0\0\x01n\0\x0c\x3f\0\x01\0\0\0\x08\0\0\0\0\0";
    (1..).zip([&b"\x01"[..], column, EOF, b"\x017", EOF].map(Vec::from)).collect()
}

/// Runs a statement on a server that sends these packets and no more. Also gives what the server received.
fn run_on(packets: &[Packet]) -> (Result<Reply>, Vec<u8>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let slots = json!({"port": listener.local_addr().unwrap().port(), "password": "secret", "ssl_mode": "disabled"});
    let mut script = Vec::new();
    for (sequence, payload) in packets {
        script.extend([payload.len() as u8, 0, 0, *sequence].iter().chain(payload));
    }
    let server = thread::spawn(move || {
        let (mut socket, mut received) = (listener.accept().unwrap().0, Vec::new());
        socket.write_all(&script).unwrap();
        // The client may have hung up.
        let _ = socket.shutdown(Shutdown::Write);
        let _ = socket.read_to_end(&mut received);
        received
    });
    let transport = rabbet_test_support::open(&PROTOCOL, slots);
    let reply = transport.connect().and_then(|mut connection| connection.run("select 7 as n", Fetch::All));
    (reply, server.join().unwrap())
}

#[test]
fn a_packet_that_is_cut_short_or_garbled_causes_no_panic() {
    let switch = (2, b"\xfecaching_sha2_password\0abcdefghijklmnopqrst\0".to_vec());
    let sign_in = [handshake(), switch, (4, b"\x01\x03".into()), (5, OK.into()), (1, OK.into())];
    let with_rows = [&sign_in[..], &one_row()].concat();
    let with_error = [signed_in(), vec![(1, b"\xff\x7a\x04#42S02gone".into()), (1, OK.into())]].concat();
    assert_eq!(run_on(&with_rows).0.unwrap().rows, [[Cell::Int(7)]]);
    assert_eq!(run_on(&with_error).0.unwrap_err().message, "gone (error 1146)");

    for script in [with_rows, with_error] {
        for (index, (_, payload)) in script.iter().enumerate() {
            for place in 0..payload.len() {
                let garbled = [0, 0x80, 0xfb, 0xfe, 0xff].map(|byte| {
                    let mut payload = payload.clone();
                    payload[place] = byte;
                    payload
                });
                for payload in garbled.into_iter().chain([payload[..place].to_vec()]) {
                    let mut script = script.clone();
                    script[index].1 = payload;
                    // Many of these are still valid.
                    let _ = run_on(&script);
                }
            }
        }
    }
}

#[test]
fn an_ed25519_nonce_may_end_in_zero() {
    let nonce = [&[7; 31][..], &[0]].concat();
    let switch = (2, [&b"\xfeclient_ed25519\0"[..], &nonce].concat());
    let (reply, received) = run_on(&[vec![handshake(), switch, (4, OK.into()), (1, OK.into())], one_row()].concat());
    reply.unwrap();
    let signature = create_response_for_ed25519(b"secret", &nonce);
    assert!(received.windows(signature.len()).any(|sent| sent == signature));
}

#[test]
fn a_server_that_hangs_up_is_heard_out() {
    let refusal = run_on(&[(0, b"\xff\x10\x04Too many connections".into())]).0.unwrap_err();
    assert!(refusal.message.ends_with("Too many connections (error 1040)"), "{refusal}");

    let out_of_turn = (0, b"\xff\xbf\x0f#HY000idle for too long".to_vec());
    let error = run_on(&[signed_in(), vec![out_of_turn]].concat()).0.unwrap_err();
    assert!(error.is_connection_lost() && error.message == "idle for too long (error 4031)", "{error}");
}

#[test]
fn a_missing_row_and_a_request_for_a_file_lose_the_connection() {
    let mut without_row = one_row();
    without_row.remove(3);
    for answer in [without_row, vec![(1, b"\xfbnotes.txt".into())]] {
        let error = run_on(&[signed_in(), answer].concat()).0.unwrap_err();
        assert!(error.is_connection_lost() && error.message.contains("does not speak"), "{error}");
    }
}
