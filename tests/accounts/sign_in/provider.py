"""An OpenID Connect provider on loopback, which can be made to misbehave.

It checks the client's secret, the redirect address and PKCE, and takes each code once.
"""

import base64
import hashlib
import json
import secrets
import threading
import time
import warnings
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import requests
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

CLIENT = ("blindgrade", "the-clients-secret")
_PAGE = '<form method="post"><label>Account <input name="sub"></label><button>Allow</button></form>'


class ProviderServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.own_key = RSAKey.generate_key(2048, {"kid": "own"})
        self.callback, self.users, self.codes, self.tokens = "", {}, {}, {}
        self.reset()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def reset(self):
        """Set these to change what it sends. A claim of None is left out."""
        self.claims, self.metadata, self.header, self.key = {}, {}, {}, self.own_key
        self.secrets, self.discoveries = [], 0

    def add_user(self, subject, email, verified=True):
        self.users[subject] = {"sub": subject, "email": email, "email_verified": verified}

    def approve(self, url, **form):
        """What a browser does on the provider's page. Gives the address to come back to."""
        return requests.post(url, form, allow_redirects=False, timeout=30).headers["Location"]

    def discovery(self):
        self.discoveries += 1
        return {
            "issuer": self.issuer,
            "jwks_uri": f"{self.issuer}/keys",
            "id_token_signing_alg_values_supported": ["RS256", "HS256", "none"],
            **{
                f"{n}_endpoint": f"{self.issuer}/{n}"
                for n in ("authorization", "token", "userinfo")
            },
            **self.metadata,
        }

    def authorize(self, asked, subject):
        assert (asked["client_id"], asked["redirect_uri"]) == (CLIENT[0], self.callback)
        assert (asked["response_type"], asked["code_challenge_method"]) == ("code", "S256")
        answer = {"error": "access_denied"}
        if subject in self.users:
            answer = {"code": secrets.token_urlsafe()}
            self.codes[answer["code"]] = asked, subject
        return f"{self.callback}?{urlencode(answer | {'state': asked['state']})}"

    def exchange(self, form, authorization):
        if self.metadata.get("token_endpoint_auth_methods_supported") == ["client_secret_post"]:
            client = form.get("client_id"), form.get("client_secret")
        else:
            client = tuple(base64.b64decode(authorization.split()[1]).decode().split(":"))
        if client != CLIENT:  # some providers repeat the code, as here
            return 401, {"error": "invalid_client", "error_description": form["code"]}
        asked, subject = self.codes.pop(form["code"], ({}, None))
        digest = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        proof = digest.decode().rstrip("="), form["redirect_uri"]
        if proof != (asked.get("code_challenge"), self.callback):
            return 400, {"error": "invalid_grant"}
        now = int(time.time())
        claims = {"iss": self.issuer, "aud": CLIENT[0], "iat": now, "exp": now + 300}
        claims |= {"nonce": asked["nonce"]} | self.users[subject] | self.claims
        claims = {name: value for name, value in claims.items() if value is not None}
        header = {"alg": "RS256", "kid": "own"} | self.header
        with warnings.catch_warnings(action="ignore"):  # that "none" is unsafe
            id_token = jwt.encode(header, claims, self.key, algorithms=[header["alg"]])
        access_token = secrets.token_urlsafe()
        self.tokens[f"Bearer {access_token}"] = subject
        self.secrets += [form["code"], id_token, access_token]
        return 200, {"id_token": id_token, "access_token": access_token, "token_type": "Bearer"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, path = self.server, urlsplit(self.path).path
        if path == "/.well-known/openid-configuration":
            self._send(200, provider.discovery())
        elif path == "/keys":
            self._send(200, KeySet([provider.own_key]).as_dict(private=False))
        elif path == "/userinfo":
            self._send(200, provider.users[provider.tokens[self.headers["Authorization"]]])
        else:
            self._send(200, _PAGE)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/token":
            self._send(*self.server.exchange(form, self.headers["Authorization"]))
        else:
            asked = dict(parse_qsl(urlsplit(self.path).query))
            self._send(302, "", Location=self.server.authorize(asked, form["sub"]))

    def _send(self, status, body, **headers):
        is_page = isinstance(body, str)
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if is_page else json.dumps(body)).encode())

    def log_message(self, *_):
        pass
