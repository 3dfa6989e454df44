"""Postgres behind a translator, as a stand-in for Redshift: redshift PORT POSTGRES_SOCKET

It signs a client in, and then relays the protocol, with each statement translated. Every user's password is
`password`. That of a user whose name starts with `sha` is stored as a salted SHA-256, and any other as an MD5.
"""

import asyncio
import contextlib
import hashlib
import os
import struct
import sys

from translation import LONG_NAMES, translate

PASSWORD = b"password"
SSL_REQUEST, CANCEL_REQUEST, PROTOCOL = 80877103, 80877102, 196608
MD5_REQUEST, DIGEST_REQUEST = 5, 13


def message(tag: bytes, body: bytes) -> bytes:
    return tag + sized(body, extra=4)


def sized(body: bytes, extra: int = 0) -> bytes:
    return struct.pack("!I", len(body) + extra) + body


async def read_body(reader: asyncio.StreamReader) -> bytes:
    return await reader.readexactly(int.from_bytes(await reader.readexactly(4)) - 4)


async def proves(user: bytes, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> bool:
    salt, nonce = os.urandom(4), os.urandom(8)
    is_salted = user.startswith(b"sha")
    digest_request = struct.pack("!II", DIGEST_REQUEST, 0) + sized(salt) + sized(nonce)
    writer.write(message(b"R", digest_request if is_salted else struct.pack("!I", MD5_REQUEST) + salt))
    tag, answer = await reader.readexactly(1), await read_body(reader)
    if is_salted:
        stored = hashlib.sha256(PASSWORD + salt).digest()
        return tag == b"d" and answer[4:36] == hashlib.sha256(stored + nonce + answer[40:]).digest()
    stored = hashlib.md5(PASSWORD + user).hexdigest().encode()
    return answer == b"md5" + hashlib.md5(stored + salt).hexdigest().encode() + b"\0"


class Relay:
    def __init__(self, client: asyncio.StreamWriter, server: asyncio.StreamWriter) -> None:
        self.client, self.server = client, server
        self.is_in_transaction = False

    async def statements(self, reader: asyncio.StreamReader) -> None:
        while True:
            tag, body = await reader.readexactly(1), await read_body(reader)
            if tag in b"QP":
                start = body.index(b"\0") + 1 if tag == b"P" else 0
                end = body.index(b"\0", start)
                sql = translate(body[start:end].decode(), may_commit=tag == b"Q" and self.is_in_transaction)
                body = body[:start] + sql.encode() + body[end:]
            self.server.write(message(tag, body))

    async def answers(self, reader: asyncio.StreamReader) -> None:
        while True:
            tag, body = await reader.readexactly(1), await read_body(reader)
            if tag == b"Z":
                self.is_in_transaction = body != b"I"
            elif tag == b"S" and body.startswith(b"server_version\0"):
                body = b"server_version\x008.0.2\0"
            elif tag == b"D":
                for short, long in LONG_NAMES.items():
                    body = body.replace(sized(short), sized(long))
            self.client.write(message(tag, body))
            await self.client.drain()


async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    start = await read_body(reader)
    if int.from_bytes(start[:4]) == SSL_REQUEST:
        writer.write(b"N")
        start = await read_body(reader)
    server_reader, server = await asyncio.open_unix_connection(sys.argv[2])
    with contextlib.closing(server):
        if int.from_bytes(start[:4]) == CANCEL_REQUEST:
            server.write(sized(start, extra=4))
            return
        words = start[4:].split(b"\0")
        given = dict(zip(words[::2], words[1::2], strict=False))
        if not await proves(given[b"user"], reader, writer):
            writer.write(message(b"E", b"SFATAL\0C28000\0Mpassword authentication failed\0\0"))
            return
        options = b"-c redshift.signed_in=" + given[b"user"]
        parameters = [b"user", os.environ["PGUSER"].encode(), b"database", given[b"database"], b"options", options]
        server.write(sized(struct.pack("!I", PROTOCOL) + b"\0".join(parameters) + b"\0\0", extra=4))
        relay = Relay(writer, server)
        await asyncio.gather(relay.statements(reader), relay.answers(server_reader))


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer), contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
        await converse(reader, writer)


async def main() -> None:
    await (await asyncio.start_server(serve, "127.0.0.1", int(sys.argv[1]))).serve_forever()


asyncio.run(main())
