"""Requests as a browser sends them: on connections kept open, and more when those are busy.

It speaks just enough HTTP to take little of the cores that it shares with the server.
"""

import asyncio
from collections.abc import Mapping
from urllib.parse import urlencode

from benchmarks.speed.client import CSRF_TOKEN, WrongAnswer


class Browser:
    def __init__(self, port: int, session: str) -> None:
        self._port = port
        self._headers = [
            f"Host: 127.0.0.1:{port}",
            f"Cookie: csrftoken={CSRF_TOKEN}; sessionid={session}",
            f"X-CSRFToken: {CSRF_TOKEN}",
        ]
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def send(
        self,
        path: str,
        form: Mapping[str, str] | None = None,
        *,
        expect: int = 200,
        by_script: bool = False,
    ) -> tuple[str, bytes]:
        """A POST if there is a form. Gives the answer's Location and its body."""
        lines = [f"{'GET' if form is None else 'POST'} {path} HTTP/1.1", *self._headers]
        sent = urlencode(form or {})
        if form is not None:
            lines.append("Content-Type: application/x-www-form-urlencoded")
            lines.append(f"Content-Length: {len(sent)}")
        if by_script:
            lines.append("HX-Request: true")
        reader, writer = await self._connection()
        writer.write("\r\n".join([*lines, "", sent]).encode())
        status, *rest = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, _, value in (one.partition(": ") for one in rest)}
        if int(status.split()[1]) != expect:
            writer.close()
            raise WrongAnswer(status)
        body = await reader.readexactly(int(headers["content-length"]))
        self._idle.append((reader, writer))
        return headers.get("location", ""), body

    def close(self) -> None:
        for _, writer in self._idle:
            writer.close()

    async def _connection(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        while self._idle:
            reader, writer = self._idle.pop()
            if not reader.at_eof():
                return reader, writer
            writer.close()
        return await asyncio.open_connection("127.0.0.1", self._port, limit=2**20)
