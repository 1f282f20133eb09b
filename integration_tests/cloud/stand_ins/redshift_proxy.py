"""Lets Redshift's driver talk to PostgreSQL, whose socket is the argument."""

import re
import socket
import struct
import sys
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

from serving import PORT, raise_loopback, serve

_VERSION = re.compile(rb"(?<=server_version\0)([\d.]+)([^\0]*)")  # the driver takes nothing after the number

_UNIT = re.compile(rb"(?i)(date(?:diff|add)\(\s*)\s\s(\w+),")  # a bare word, whose quotes take the place of two spaces


def _pipe(source, target):
    """Each change keeps the length, which the protocol has already sent."""
    with suppress(OSError):
        while data := source.recv(65536):
            data = _VERSION.sub(lambda found: found[1].ljust(len(found[0])), data)
            data = data.replace(b"json_serialize(array(", b"json_serialize(  row(")
            target.sendall(_UNIT.sub(rb"\1'\2',", data))
        target.shutdown(socket.SHUT_RDWR)


class _Handler(BaseRequestHandler):
    def handle(self):
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        size, protocol = struct.unpack("!ii", self.request.recv(8, socket.MSG_WAITALL))
        words = self.request.recv(size - 8, socket.MSG_WAITALL).split(b"\0")
        given = dict(zip(words[::2], words[1::2], strict=False))
        kept = b"".join(b"%s\0%s\0" % (key, given[key]) for key in (b"user", b"database")) + b"\0"
        with socket.socket(socket.AF_UNIX) as postgres:
            postgres.connect(sys.argv[1])
            postgres.sendall(struct.pack("!ii", len(kept) + 8, protocol) + kept)
            threading.Thread(target=_pipe, args=(postgres, self.request), daemon=True).start()
            _pipe(self.request, postgres)


raise_loopback()
ThreadingTCPServer.daemon_threads = True
serve(ThreadingTCPServer(("127.0.0.1", PORT), _Handler).serve_forever, None)
