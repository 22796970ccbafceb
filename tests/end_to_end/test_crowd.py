"""Fifty graders at once, over HTTP, against `blindgrade serve`."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from pathlib import Path
from threading import Barrier
from urllib.parse import urlencode, urlsplit

import psycopg
import pytest

from tests import servers
from tests.end_to_end import crowd
from tests.installation import PATIENCE_SECONDS, Installation

SEATS = crowd.TASKS * crowd.SYSTEMS * crowd.SEATS_EACH
OPEN_THE_STUDY = f"import django; django.setup(); from {crowd.__name__} import main; main()"
FILLINGS = """
    SELECT seat.id, seat.state, assignment.token, judgment.critique
    FROM grading_seat seat
    LEFT JOIN grading_assignment assignment ON assignment.seat_id = seat.id
    LEFT JOIN grading_judgment judgment ON judgment.assignment_id = assignment.id
"""


class Browser:
    """It keeps cookies, follows no redirect and retries nothing."""

    def __init__(self, url, cookies):
        self.address, self.cookies = urlsplit(url).netloc, SimpleCookie(cookies)

    def send(self, path, fields=None, *, expect, **headers):
        headers["Cookie"] = "; ".join(f"{name}={c.value}" for name, c in self.cookies.items())
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        method, body = ("GET", None) if fields is None else ("POST", urlencode(fields))
        with closing(HTTPConnection(self.address, timeout=PATIENCE_SECONDS)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            text = response.read().decode()
        assert response.status == expect, (method, path, text)
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        return response.headers["Location"] or text


def grade_until_nothing_is_left(browser, together):
    home = browser.send("/grade/", expect=200)
    form = {"csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', home)[1]}
    sent = {}
    together.wait()
    while (url := browser.send("/grade/next/", form, expect=302)) != "/grade/":
        if not sent:
            together.wait()  # now all fifty have a pair in hand
        token = url.split("/")[2]
        browser.send(url, expect=200)
        for revision, critique in enumerate(["Thoughts on", f"Thoughts on {token}"]):
            draft = form | {"verdict": "A", "critique": critique, "revision": revision}
            saved = browser.send(f"{url}draft/", draft, expect=200, **{"HX-Request": "true"})
            assert json.loads(saved)["revision"] == revision + 1
        browser.send(url, draft | {"revision": 2}, expect=302)
        sent[token] = critique
    return sent


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_fifty_graders_at_once_fill_every_seat_exactly_once(tmp_path, database):
    with servers.postgresql() if database == "postgresql" else nullcontext({}) as variables:
        installation = Installation(tmp_path, **variables)
        if database == "sqlite":
            installation.migrated()
        opened = subprocess.run(
            [sys.executable, "-c", OPEN_THE_STUDY, tmp_path],
            cwd=Path(__file__).parents[2],
            env=installation.environment | {"DJANGO_SETTINGS_MODULE": "config.settings"},
            capture_output=True,
            text=True,
        )
        assert opened.returncode == 0, opened.stderr
        together = Barrier(crowd.GRADERS, timeout=PATIENCE_SECONDS)
        with installation.serving() as server, ThreadPoolExecutor(crowd.GRADERS) as pool:
            browsers = [Browser(server.url, cookies) for cookies in json.loads(opened.stdout)]
            work = [pool.submit(grade_until_nothing_is_left, one, together) for one in browsers]
            for one in work:
                one.add_done_callback(lambda done: done.exception() and together.abort())
            assert [repr(one.exception()) for one in work if one.exception()] == []
            assert not re.search("Traceback|Error", server.output()), server.output()
        if variables:
            with psycopg.connect(variables["DATABASE_URL"]) as connection:
                rows = connection.execute(FILLINGS).fetchall()
        else:
            rows = installation.query(FILLINGS)

    seats, states, tokens, critiques = zip(*rows, strict=True)
    assert (len(rows), len(set(seats)), set(states)) == (SEATS, SEATS, {"filled"})
    sent = {token: critique for one in work for token, critique in one.result().items()}
    assert dict(zip(tokens, critiques, strict=True)) == sent
