import json
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from blindgrade.agent.configuration import ModelConfiguration
from tests.model_server import anthropic_messages, chat_completions, gemini, responses
from tests.model_server.script import Reply, Request

FORMATS: dict[str, Any] = {
    "openai-chat": chat_completions,
    "openai": responses,
    "anthropic": anthropic_messages,
    "google": gemini,
}
PROVIDERS = tuple(FORMATS)


class ModelServer(ThreadingHTTPServer):
    """Speaks every format at once, and tells them apart by the path."""

    request_queue_size = 256

    def __init__(self, script: Sequence[Reply] | Callable[[Request], Reply]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests: list[Request] = []
        self.most_at_once = 0
        self.closing = threading.Event()
        self._at_once = 0
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *raised: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def base_url(self, provider: str = "openai-chat") -> str:
        return f"http://127.0.0.1:{self.server_port}{FORMATS[provider].BASE_PATH}"

    def configuration(self, provider: str = "openai-chat", **options: Any) -> ModelConfiguration:
        options = {"model": "scripted"} | options
        return ModelConfiguration(provider, base_url=self.base_url(provider), **options)

    def reply_to(self, request: Request) -> Reply:
        with self._lock:
            position = len(self.requests)
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            if callable(self.script):
                reply = self.script(request)
            else:
                reply = self.script[min(position, len(self.script) - 1)]
            self.closing.wait(reply.delay)
            return reply
        finally:
            with self._lock:
                self._at_once -= 1


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ModelServer

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def handle(self) -> None:
        with suppress(ConnectionError):  # a client may hang up, or be killed
            super().handle()

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        provider = next((name for name, wire in FORMATS.items() if wire.serves(self.path)), None)
        if provider is None:
            self._send(404, "Not Found", {})
            return
        wire = FORMATS[provider]
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(provider, self.path, headers, body, **wire.read(self.path, body))
        reply = self.server.reply_to(request)
        if fault := wire.fault_in(body):
            self._send(400, wire.error_body(400, fault), {})
        elif reply.body is not None:
            self._send(reply.status, reply.body, reply.headers)
        elif reply.status != 200:
            self._send(reply.status, wire.error_body(reply.status, reply.text), reply.headers)
        else:
            self._stream(wire, request, reply)
        if self.server.closing.is_set():
            self.close_connection = True

    def _send(self, status: int, body: Any, headers: dict[str, str]) -> None:
        is_text = isinstance(body, str)
        content = (body if is_text else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_text else "application/json")
        self.send_header("Content-Length", str(len(content)))
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def _stream(self, wire: Any, request: Request, reply: Reply) -> None:
        content, ending = wire.events(request, reply)
        if reply.stream_error:
            ending = [wire.error_event(reply.stream_error)]
        elif reply.cut:
            ending = []
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for event in content + ending:
            named = isinstance(event, dict) and "type" in event
            data = event if isinstance(event, str) else json.dumps(event)
            chunk = ((f"event: {event['type']}\n" if named else "") + f"data: {data}\n\n").encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        if reply.cut == "stall":
            self.server.closing.wait(60)
        if reply.cut in ("drop", "stall"):
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")
