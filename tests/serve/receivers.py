"""A mail server and a webhook on loopback, which keep what they receive."""

import email
import email.policy
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from email.message import EmailMessage
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from aiosmtpd.controller import Controller

from tools.postgres_server import free_port


class Mailbox:
    def __init__(self) -> None:
        self.port = free_port()
        self.mails: list[EmailMessage] = []
        self.recipients: list[str] = []

    async def handle_DATA(self, _server: Any, _session: Any, envelope: Any) -> str:
        self.recipients += envelope.rcpt_tos
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    @contextmanager
    def open(self, **options: Any) -> Iterator[None]:
        """`options` are those of aiosmtpd."""
        controller = Controller(self, hostname="127.0.0.1", port=self.port, **options)
        controller.start()
        try:
            yield
        finally:
            controller.stop()


def text_of(mail: EmailMessage) -> str:
    body = mail.get_body(["plain"])
    assert body
    return str(body.get_content())


class Webhook(HTTPServer):
    """It turns away the next `refusals` calls."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/secret-path"
        self.calls: list[dict[str, str]] = []
        self.refusals = 0
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def events(self) -> list[str]:
        return [call["event"] for call in self.calls]

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Webhook

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.refusals -= 1
        if self.server.refusals < 0:
            self.server.calls.append(body)
        self.send_response(204 if self.server.refusals < 0 else 503)
        self.end_headers()

    def log_message(self, *_: Any) -> None:
        pass
