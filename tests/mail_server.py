"""A real SMTP server on loopback."""

import email
import email.policy
from contextlib import contextmanager
from dataclasses import dataclass, field

from aiosmtpd.controller import Controller

from tests.servers import free_ports


@dataclass
class Inbox:
    refuses: list
    per_connection: int | None
    mails: list = field(default_factory=list)
    connections: dict = field(default_factory=dict)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.connections.setdefault(session.peer, 0) == self.per_connection:
            return "421 Too many messages on this connection"
        if address in self.refuses:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.connections[session.peer] += 1
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@contextmanager
def mail_server(settings, *, refuses=(), per_connection=None):
    inbox = Inbox(list(refuses), per_connection)
    server = Controller(inbox, hostname="127.0.0.1", port=free_ports(1)[0], ready_timeout=60)
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    settings.EMAIL_USE_TLS = False
    server.start()
    try:
        yield inbox
    finally:
        server.stop()
