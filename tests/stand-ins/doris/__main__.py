"""A stand-in for Doris in front of MariaDB: doris PORT HTTP_PORT MARIADB_PORT LOG.

It passes MySQL's protocol through, and turns Doris's own statements into MariaDB's. It proves nothing of Doris's types
or functions. Each statement goes to LOG as it came, for scripts/check-doris-grammar.
"""

import contextlib
import socket
import socketserver
import sys
import threading
from pathlib import Path

import materialized_views  # noqa: F401 - for its rules
import metadata  # noqa: F401 - for its rules
import stream_load
from rules import LOCK, translate

QUERY = b"\x03"
PORT, HTTP_PORT, MARIADB_PORT = map(int, sys.argv[1:4])
LOG = Path(sys.argv[4])


class Relay(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with socket.create_connection(("127.0.0.1", MARIADB_PORT)) as server, contextlib.suppress(OSError):
            threading.Thread(target=self.pass_answers, args=(server,), daemon=True).start()
            while head := self.rfile.read(4):
                body = self.rfile.read(int.from_bytes(head[:3], "little"))
                if b"the server hangs up" in body:
                    self.request.shutdown(socket.SHUT_RDWR)
                    break
                if head[3] == 0 and body.startswith(QUERY):
                    with LOCK, LOG.open("ab") as log:
                        log.write(body[1:] + b"\0")
                        body = QUERY + translate(body[1:].decode()).encode()
                server.sendall(len(body).to_bytes(3, "little") + head[3:] + body)
            server.shutdown(socket.SHUT_RDWR)

    def pass_answers(self, server: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while data := server.recv(65536):
                # Doris's words for the same error, which are just as long.
                self.request.sendall(data.replace(b"doesn't exist", b"Unknown table"))


if __name__ == "__main__":
    stream_load.serve(HTTP_PORT)
    socketserver.ThreadingTCPServer.daemon_threads = True
    socketserver.ThreadingTCPServer.allow_reuse_address = True
    socketserver.ThreadingTCPServer(("127.0.0.1", PORT), Relay).serve_forever()
