"""The web server and a worker, started and stopped together."""

import ipaddress
import os
import signal
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from accounts.addresses import remember_served_url
from blindgrade.errors import Refusal
from config.operations.children import Child, stop_all

STARTUP_SECONDS = 60


@dataclass(frozen=True)
class Services:
    children: list[Child]

    def tend(self) -> None:
        for child in self.children:
            child.restart_if_ended()

    def supervise(self) -> None:
        while True:
            self.tend()
            time.sleep(0.5)


@contextmanager
def serving(
    *, host: str, port: int, web_processes: int = 1, with_worker: bool = True
) -> Iterator[Services]:
    """Yields once the server answers. Ctrl-C or SIGTERM inside ends it quietly."""
    address, port = _free_address(host, port)
    everywhere = ipaddress.ip_address(address).is_unspecified
    name = socket.gethostname() if everywhere else f"[{host}]" if ":" in host else host
    remember_served_url(f"http://{name}:{port}")
    if host != "127.0.0.1":
        os.environ["BLINDGRADE_ANY_HOST"] = "1"
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    web = Child("web", address, str(port), str(web_processes))
    services = Services([web, Child("worker")] if with_worker else [web])
    try:
        with suppress(KeyboardInterrupt):
            _await_answer(web, "localhost" if everywhere else address, port)
            yield services
    finally:
        stop_all(services.children)


def _free_address(host: str, port: int) -> tuple[str, int]:
    """granian shares a port without complaint, which would split requests between two servers."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            address, port = probe.getsockname()[:2]
    except OverflowError:
        raise Refusal(f"There is no port {port}. Choose one from 1 to 65535.") from None
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise Refusal(
            f"Blindgrade cannot listen on {host}, port {port}: {cause}. Choose another --port."
        ) from error
    return address, port


def _await_answer(web: Child, host: str, port: int) -> None:
    deadline = time.monotonic() + STARTUP_SECONDS
    while web.is_running and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection((host, port), timeout=1):
            return
        time.sleep(0.1)
    raise Refusal("The web server did not start. Its errors are above.")
