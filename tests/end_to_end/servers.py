"""Serves a directory over HTTPS and FTP on loopback, with a proxy that tunnels to the first, while a command runs.

The command finds them in $HTTPS_URL, $FTP_URL and $TUNNEL_URL. Each fault and tunnel is named on standard error.
"""

from __future__ import annotations

import argparse
import contextlib
import functools
import http.server
import os
import select
import socket
import socketserver
import ssl
import struct
import subprocess
import sys
import threading
from pathlib import Path

LOOPBACK = "127.0.0.1"


def say(event: str) -> None:
    print(f"server: {event}", file=sys.stderr, flush=True)


class Https(http.server.ThreadingHTTPServer):
    def __init__(self, directory: str, certificate: str, resets: int) -> None:
        super().__init__((LOOPBACK, 0), functools.partial(http.server.SimpleHTTPRequestHandler, directory=directory))
        self.resets = resets
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate)

    def get_request(self) -> tuple[socket.socket, tuple[str, int]]:
        connection, address = self.socket.accept()
        if self.resets == 0:
            return self.tls.wrap_socket(connection, server_side=True), address
        self.resets -= 1
        say("reset")
        connection.recv(1)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        connection.close()
        raise ConnectionResetError


def ftp_server(directory: Path, faults: list[str]) -> socketserver.TCPServer:
    class Session(socketserver.StreamRequestHandler):
        def reply(self, line: str) -> None:
            self.wfile.write(line.encode() + b"\r\n")

        def send_file(self, file: Path, listener: socket.socket) -> None:
            if faults:
                say(f"FTP {faults[0]}")
                self.reply(f"{faults.pop(0)} Not now")
                return
            self.reply("150 Sending")
            with listener.accept()[0] as connection:
                connection.sendall(file.read_bytes())
            self.reply("226 Sent")

        def handle(self) -> None:
            answers = {"USER": "230 Welcome", "PWD": '257 "/"', "TYPE": "200 Binary", "QUIT": "221 Bye"}
            self.reply("220 Ready")
            for line in self.rfile:
                command, _, argument = line.decode().strip().partition(" ")
                if command == "EPSV":
                    listener = socket.socket()
                    listener.bind((LOOPBACK, 0))
                    listener.listen()
                    self.reply(f"229 Passive (|||{listener.getsockname()[1]}|)")
                elif command == "RETR":
                    with listener:
                        self.send_file(directory / argument, listener)
                else:
                    self.reply(answers.get(command, "502 Not implemented"))

    return socketserver.TCPServer((LOOPBACK, 0), Session)


def tunnel_server(port: int) -> socketserver.TCPServer:
    class Tunnel(http.server.BaseHTTPRequestHandler):
        def do_CONNECT(self) -> None:
            say("tunnel")
            self.send_response(200)
            self.end_headers()
            with socket.create_connection((LOOPBACK, port)) as far, contextlib.suppress(ConnectionError):
                while True:
                    ready = select.select([far, self.connection], [], [])[0][0]
                    data = ready.recv(65536)
                    if not data:
                        return
                    (self.connection if ready is far else far).sendall(data)

    return http.server.ThreadingHTTPServer((LOOPBACK, 0), Tunnel)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resets", type=int, default=0, help="break off so many TLS handshakes first")
    parser.add_argument("--ftp-fault", action="append", default=[], help="the reply to one request for a file")
    parser.add_argument("directory")
    parser.add_argument("certificate", help="with its key")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()

    https = Https(options.directory, options.certificate, options.resets)
    servers = [
        ("HTTPS_URL", "https", https),
        ("FTP_URL", "ftp", ftp_server(Path(options.directory), options.ftp_fault)),
        ("TUNNEL_URL", "http", tunnel_server(https.server_port)),
    ]
    environment = dict(os.environ)
    for variable, scheme, server in servers:
        environment[variable] = f"{scheme}://{LOOPBACK}:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
    return subprocess.call(options.command, env=environment)


if __name__ == "__main__":
    sys.exit(main())
