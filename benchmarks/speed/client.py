"""One signed-in person's requests, one at a time."""

import http.client
import json
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from http.cookies import SimpleCookie
from typing import Any
from urllib.parse import urlencode

from benchmarks.speed.shapes import CRITIQUE

CSRF_TOKEN = "x" * 32
HOME = "/grade/"


class WrongAnswer(Exception):
    """A figure must never come from requests that failed."""


@dataclass(frozen=True)
class Answer:
    location: str
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class Client:
    def __init__(self, port: int, session: str = "") -> None:
        self.keeps_alive = False
        """Otherwise each request has a new connection."""
        self._line = http.client.HTTPConnection("127.0.0.1", port, timeout=900)
        self.port, self.cookies = port, {"csrftoken": CSRF_TOKEN, "sessionid": session}

    def get(self, path: str) -> Answer:
        return self.send("GET", path, expect=200)

    def post(self, path: str, form: Mapping[str, str] | None = None) -> Answer:
        kind = "application/x-www-form-urlencoded"
        return self.send("POST", path, urlencode(form or {}), kind, expect=302)

    def post_json(self, path: str, value: object) -> Answer:
        return self.send("POST", path, json.dumps(value), "application/json", expect=201)

    def send(
        self, method: str, path: str, body: str = "", kind: str = "", *, expect: int
    ) -> Answer:
        with self.opened(method, path, body, kind, expect=expect) as response:
            return Answer(response.getheader("Location", ""), response.read())

    @contextmanager
    def opened(
        self, method: str, path: str, body: str = "", kind: str = "", *, expect: int
    ) -> Iterator[http.client.HTTPResponse]:
        headers = {
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
            "X-CSRFToken": self.cookies["csrftoken"],
            **({"Content-Type": kind} if kind else {}),
        }
        with nullcontext(self._line) if self.keeps_alive else closing(self._line) as line:
            line.request(method, path, body.encode() or None, headers)
            response = line.getresponse()
            if response.status != expect:
                raise WrongAnswer(f"{method} {path}: {response.status} {response.read(500)!r}")
            for header in response.headers.get_all("Set-Cookie", []):
                self.cookies |= {
                    name: one.coded_value for name, one in SimpleCookie(header).items()
                }
            yield response


def grade_a_pair(grader: Client) -> bool:
    """The step: the next pair, its page and a verdict. False if there was no pair to take."""
    pair = grader.post(f"{HOME}next/").location
    if pair == HOME:
        return False
    grader.get(pair)
    if grader.post(pair, {"verdict": "A", "critique": CRITIQUE, "revision": "0"}).location != HOME:
        raise WrongAnswer(f"The verdict on {pair} was not recorded.")
    return True


@contextmanager
def timed(milliseconds: list[float]) -> Iterator[None]:
    start = time.perf_counter()
    yield
    milliseconds.append((time.perf_counter() - start) * 1000)
