"""Sending many e-mails over one connection, with an outcome for each."""

import smtplib
from collections.abc import Sequence
from contextlib import suppress

from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend

from blindgrade.tables.problems import printable

_CLOSING = 421


def send_each(messages: Sequence[EmailMessage]) -> list[str]:
    """Why each message was not sent, or "" where the server took it."""
    connection = get_connection()
    failures: list[str] = []
    try:
        for message in messages:
            try:
                failures.append(_send(message, connection))
            except OSError:
                if not failures:
                    raise
                # Servers hang up after so many messages, so a connection in use gets a successor.
                _close(connection)
                failures.append(_send(message, connection))
    except (OSError, ValueError) as error:
        failures += [_cause(error)] * (len(messages) - len(failures))
    finally:
        _close(connection)
    return failures


def _send(message: EmailMessage, connection: BaseEmailBackend) -> str:
    """Returns a refusal of this one message, and raises what would stop the others too."""
    connection.open()
    try:
        connection.send_messages([message])
    except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError) as error:
        if _reply(error)[0] == _CLOSING:
            raise
        return _cause(error)
    except ValueError as error:  # an address that a header cannot carry
        return _cause(error)
    return ""


def _close(connection: BaseEmailBackend) -> None:
    with suppress(OSError):
        connection.close()


def _reply(error: Exception) -> tuple[int, bytes | str]:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return next(iter(error.recipients.values()))
    if isinstance(error, smtplib.SMTPResponseException):
        return error.smtp_code, error.smtp_error
    return 0, str(error) or type(error).__name__


def _cause(error: Exception) -> str:
    code, words = _reply(error)
    text = printable(words.decode(errors="replace") if isinstance(words, bytes) else words)
    return f"{code} {text}" if code else text
