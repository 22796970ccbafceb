"""A stand-in for the Hugging Face Hub on loopback, and a guard that lets no request go elsewhere.

It answers the two requests that a download makes: a dataset's listing, and a file. As on the Hub,
a large file is a redirect to another origin, which takes ranges.
"""

import contextlib
import hashlib
import json
import os
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import quote, unquote, urlsplit

import httpx2
from huggingface_hub import constants, file_download, set_client_factory
from huggingface_hub.utils._http import default_client_factory, hf_request_event_hook

LARGE = 8000
"""From this size on, a file is in LFS."""


@dataclass
class Hub:
    url: str = ""
    storage_url: str = ""
    commits: dict = field(default_factory=dict)
    """By dataset and revision: the commit and its files."""
    requests: list = field(default_factory=list)
    """Each has a `url`, and `headers` with names in lower case."""
    token: str = ""
    """If set, files are gated behind it."""
    cuts: list = field(default_factory=list)
    """For each coming request of a large file, the bytes after which the connection is cut."""
    takes_ranges: bool = True
    answer: tuple | None = None
    """A status, headers and a body, to give instead of the listing."""
    damage: object = None
    """A function that large files go through."""

    def publish(self, name, folder, revision="main"):
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        commit = hashlib.sha1(repr(files).encode()).hexdigest()
        self.commits[name, revision] = self.commits[name, commit] = commit, files
        return commit

    def asked_for(self, ending):
        """The range of each request that would have brought a file's bytes."""
        found = [one for one in self.requests if unquote(one.url).endswith(ending)]
        stored = [one for one in found if one.url.startswith(self.storage_url)]
        return [one.headers.get("range") for one in stored or found]


def _listed(name, content):
    blob = hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
    entry = {"rfilename": name, "size": len(content), "blobId": blob}
    if len(content) < LARGE:
        return entry
    lfs = {"size": len(content), "sha256": hashlib.sha256(content).hexdigest(), "pointerSize": 130}
    return entry | {"blobId": "0" * 40, "lfs": lfs}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server.hub, urlsplit(self.path).path
        headers = {name.lower(): value for name, value in self.headers.items()}
        hub.requests.append(SimpleNamespace(url=self.server.url + self.path, headers=headers))
        if found := re.fullmatch(r"/api/datasets/([^/]+/[^/]+)(?:/revision/([^/]+))?", path):
            self._send(*hub.answer or self._listing(hub, found[1], unquote(found[2] or "main")))
        elif found := re.fullmatch(r"/datasets/([^/]+/[^/]+)/resolve/([^/]+)/(.+)", path):
            self._file(hub, hub.commits[found[1], found[2]][1][unquote(found[3])])
        else:
            self._send(404)

    def _listing(self, hub, name, revision):
        if name not in {known for known, _ in hub.commits}:
            return 401, {"X-Error-Message": "Invalid username or password."}
        if (name, revision) not in hub.commits:
            return 404, {"X-Error-Code": "RevisionNotFound"}
        commit, files = hub.commits[name, revision]
        siblings = [_listed(*file) for file in files.items()]
        if "blobs=" not in self.path:
            siblings = [{"rfilename": name} for name in files]
        return 200, {}, json.dumps({"id": name, "sha": commit, "siblings": siblings}).encode()

    def _file(self, hub, content):
        is_storage = self.server.url == hub.storage_url
        if hub.token and not is_storage and self.headers["Authorization"] != f"Bearer {hub.token}":
            return self._send(401, {"X-Error-Code": "GatedRepo"})
        if len(content) < LARGE:
            return self._send(200, {}, content)
        if not is_storage:
            return self._send(302, {"Location": hub.storage_url + quote(unquote(self.path))})
        content = hub.damage(content) if hub.damage else content
        cut = hub.cuts.pop(0) if hub.cuts else None
        if hub.takes_ranges and (
            span := re.fullmatch(r"bytes=(\d+)-", self.headers["Range"] or "")
        ):
            whole = {"Content-Range": f"bytes {span[1]}-{len(content) - 1}/{len(content)}"}
            return self._send(206, whole, content[int(span[1]) :], cut)
        return self._send(200, {}, content, cut)

    def _send(self, status, headers=(), body=b"", cut=None):
        self.send_response(status)
        for name, value in {**dict(headers), "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(body[:cut])

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def listening(hub):
    """Gives the address of a server that notes each request in `hub.requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.hub, server.url = hub, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield server.url
        finally:
            server.shutdown()


@contextlib.contextmanager
def standing_in(monkeypatch, folder):
    """Point huggingface_hub at a new stand-in, whatever this machine's variables and tokens say."""
    for name in list(os.environ):
        if name.startswith(("HF_", "HUGGING")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    hub = Hub()

    def stay_here(request):
        origin = f"{request.url.scheme}://{request.url.host}:{request.url.port}"
        assert origin in (hub.url, hub.storage_url), f"a request was about to go to {origin}"

    def client():
        hooks = {"request": [stay_here, hf_request_event_hook]}
        return httpx2.Client(
            event_hooks=hooks, follow_redirects=True, trust_env=False, verify=False
        )

    with listening(hub) as hub.url, listening(hub) as hub.storage_url:
        # The library reads its variables once, when it is imported.
        for name, value in {
            "ENDPOINT": hub.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": hub.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_TOKEN_PATH": str(folder / "token"),
            "HF_STORED_TOKENS_PATH": str(folder / "tokens"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": False,
            "HF_HUB_USER_AGENT_ORIGIN": None,
            "HF_HUB_DOWNLOAD_TIMEOUT": 30,
            "DOWNLOAD_CHUNK_SIZE": 1000,
        }.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda seconds: None))
        set_client_factory(client)
        try:
            yield hub
        finally:
            set_client_factory(default_client_factory)
