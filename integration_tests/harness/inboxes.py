"""Servers on loopback that keep what is sent to them."""

import email
import email.policy
import json
import socketserver
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

from requests.adapters import HTTPAdapter


class _Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.answer(body)
        if status == "trickle":  # each byte comes in time for a socket's timeout
            while not self.server.closed.wait(0.05):
                self.wfile.write(b"H")
            return
        self.server.received += [body] * (status == 200)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(b"ok")

    def log_message(self, *_):
        pass


class _Mail(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(email.message_from_bytes(content, policy=email.policy.default))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


class _Inbox(socketserver.ThreadingTCPServer):
    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.host = f"127.0.0.1:{self.server_address[1]}"
        self.address = f"json://{self.host}/t0ps3cret"
        self.received, self.closed = [], threading.Event()
        self.answer = lambda body: 200

    def take(self):
        taken, self.received = self.received, []
        return taken

    def titles(self):
        return [body["title"] for body in self.take()]


@contextmanager
def inbox(kind="webhook"):
    """A webhook's `answer` gives the HTTP status for a request's JSON, or `trickle` for an answer that never ends."""
    with _Inbox({"webhook": _Webhook, "mail": _Mail}[kind]) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.closed.set()
            server.shutdown()


def stand_in_for_vendors(server, monkeypatch):
    """It gets each request that Apprise means for any other host than loopback."""
    send = HTTPAdapter.send

    def to_loopback(adapter, request, **keywords):
        request.url = request.url if request.url.startswith("http://127.0.0.1:") else f"http://{server.host}/"
        return send(adapter, request, **{**keywords, "proxies": {}})

    monkeypatch.setattr(HTTPAdapter, "send", to_loopback)
    monkeypatch.setattr("apprise.NotifyBase.throttle", lambda *_, **__: None)
