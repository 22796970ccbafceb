"""What stands between the parts of a team installation, on loopback."""

import select
import socket
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

from tests.installation import PATIENCE_SECONDS, eventually


class _InBackground:
    daemon_threads = True
    request_queue_size = 64

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        return self

    def __exit__(self, *raised):
        self.shutdown()
        self.server_close()


class Cable(_InBackground, ThreadingTCPServer):
    """To a server. While it is cut, every connection is dropped, those under way too."""

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Piping)
        self.port, self.is_cut = urlsplit(url).port, False
        self.stalls_writes, self.stalled_writes = False, 0
        """While it is set, a PUT gets no further than the middle of its body's first piece."""


class _Piping(BaseRequestHandler):
    def handle(self):
        near, cable = self.request, self.server
        with suppress(OSError), socket.create_connection(("127.0.0.1", cable.port)) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            is_writing = False
            while True:
                for end in select.select([near, far], [], [])[0]:
                    if cable.is_cut or not (data := end.recv(1 << 16)):
                        return
                    if end is near and is_writing and cable.stalls_writes:
                        far.sendall(data[: len(data) // 2])
                        cable.stalled_writes += 1
                        eventually(lambda: cable.is_cut or not cable.stalls_writes)
                        return
                    if end is near:
                        is_writing = data.startswith(b"PUT ")
                    (far if end is near else near).sendall(data)


class Balancer(_InBackground, ThreadingHTTPServer):
    """Gives each request to the next of its `urls`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Forwarding)
        self.urls, self._turns = [], count()

    def next_address(self):
        return urlsplit(self.urls[next(self._turns) % len(self.urls)]).netloc


class _Forwarding(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        web = HTTPConnection(self.server.next_address(), timeout=PATIENCE_SECONDS)
        with suppress(OSError), closing(web):
            web.request(self.command, self.path, body, dict(self.headers))
            response = web.getresponse()
            content = response.read()
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                if name.lower() not in ("connection", "transfer-encoding"):
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_GET
