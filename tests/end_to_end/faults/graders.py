"""Graders at work over HTTP. Each keeps a ledger of what the server has acknowledged."""

import io
import json
import re
import threading
import time
import zipfile
from itertools import cycle
from urllib.parse import urlsplit

import requests
from PIL import Image

from tests.installation import PATIENCE_SECONDS, eventually

PAUSE_SECONDS = 0.6
NO_ANSWER = "no answer"
A_WHOLE_TEXT = re.compile(rb"Work by [^\n]+\n(Line \d+\.\n)*The end\.\n")


class Failed(Exception):
    """The request may or may not have been carried out."""


def plain_cause(response):
    """What a 503 tells its reader."""
    assert response.headers["Retry-After"] == "5"
    assert "Traceback" not in response.text
    if response.headers["Content-Type"] == "application/json":
        return response.json()["error"]
    return re.search(r'role="alert">([^<]+)', response.text)[1]


def check_whole(content):
    if content.startswith(b"PK"):
        assert zipfile.ZipFile(io.BytesIO(content)).testzip() is None
    else:
        assert A_WHOLE_TEXT.fullmatch(content), content[-200:]


class Grader(threading.Thread):
    """It saves draft after draft, and submits whenever it is owed a verdict."""

    def __init__(self, urls, link):
        super().__init__(daemon=True)
        self._urls, self._session = cycle(urls), requests.Session()
        self._session.trust_env = False
        self.at_work, self.has_ended, self.mistake = threading.Event(), False, None
        self.verdicts_wanted, self.troubles, self.drafts_saved = 0, set(), 0
        self.submitted = {}
        """Each acknowledged critique, by its assignment's token."""
        self._put_down()
        self._send(urlsplit(link).path, expect=200)
        self._send(urlsplit(link).path, {"password": "a long and odd password"}, expect=302)

    def run(self):
        try:
            while self.at_work.wait() and not self.has_ended:
                try:
                    self._take_a_step()
                except Failed as failure:
                    self.troubles.add(str(failure))
                time.sleep(PAUSE_SECONDS)
        except BaseException as error:
            self.mistake = error

    def read_two_documents(self):
        pair = self._send("/grade/next/", {}, expect=302).headers["Location"]
        page = self._send(pair, expect=200).text
        for side in "AB":
            check_whole(self._send(f"{pair}{side}/1/download/", expect=200).content)
            pictures = re.findall(rf'<img src="({pair}{side}/1/parts/\d+/)"', page)
            assert pictures
            for picture in pictures:
                Image.open(io.BytesIO(self._send(picture, expect=200).content)).load()

    def _put_down(self):
        self.pair, self._unopened = None, []
        self.draft, self._revision, self._in_doubt = "", 0, []

    def _take_a_step(self):
        if not self.pair:
            url = self._send("/grade/next/", {}, expect=302).headers["Location"]
            if url == "/grade/":
                return
            self.pair, self._unopened = url, ["", "A/1/download/", "B/1/download/"]
        if self.draft and len(self.submitted) < self.verdicts_wanted:
            self._submit()
            return
        self._save_a_draft()
        while self._unopened:
            response = self._send(self.pair + self._unopened[-1], expect=200)
            if self._unopened.pop():
                check_whole(response.content)
        self._unopened = ["A/1/download/"]

    def _save_a_draft(self):
        self._check_the_draft()
        # Long enough to need new pages of the database.
        text = f"Draft {self.drafts_saved} of {self.pair}." + " And so on." * 400
        self._in_doubt = [text]
        fields = {"verdict": "A", "critique": text, "seen": json.dumps({"critique": self.draft})}
        revision = self._call("draft/", fields)["revision"]
        assert revision > self._revision, "the server has forgotten a draft"
        self.draft, self._revision, self._in_doubt = text, revision, []
        self.drafts_saved += 1

    def _check_the_draft(self):
        """Before it is written over, which would hide its loss."""
        if self._in_doubt and self.draft:
            kept = self._call("activity/", {"revision": 0})["values"]["critique"]
            assert kept in [self.draft, *self._in_doubt], "an acknowledged draft is lost"
            self.draft, self._in_doubt = kept, []

    def _submit(self):
        self._check_the_draft()
        response = self._send(self.pair, {"verdict": "A", "critique": self.draft}, expect=302)
        assert response.headers["Location"] == "/grade/"
        self.submitted[self.pair.split("/")[2]] = self.draft
        self._put_down()

    def _call(self, path, fields):
        return self._send(self.pair + path, fields, expect=200, **{"HX-Request": "true"}).json()

    def _send(self, path, fields=None, *, expect, **headers):
        # A new connection each time, so that no server can close one just as it is used.
        headers |= {"X-CSRFToken": self._session.cookies.get("csrftoken"), "Connection": "close"}
        try:
            response = self._session.request(
                "GET" if fields is None else "POST",
                next(self._urls) + path,
                data=fields,
                headers=headers,
                allow_redirects=False,
                timeout=PATIENCE_SECONDS,
            )
        except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError) as error:
            raise Failed(NO_ANSWER) from error
        if response.status_code == 503:
            raise Failed(plain_cause(response))
        assert response.status_code == expect, (path, response.status_code, response.text)
        return response


class Graders(list):
    def __enter__(self):
        for one in self:
            one.start()
        return self

    def __exit__(self, *raised):
        for one in self:
            one.has_ended = True
            one.at_work.set()
        for one in self:
            one.join(PATIENCE_SECONDS)

    def until(self, condition, *, describe=lambda: ""):
        def holds_for_all():
            for one in self:
                if one.mistake:
                    raise AssertionError(describe()) from one.mistake
            return all(map(condition, self))

        eventually(holds_for_all, describe=describe)

    def ask_for_a_verdict(self):
        for one in self:
            one.verdicts_wanted += 1
            one.at_work.set()

    def await_verdicts(self, **options):
        """And then for a draft on the next pair."""
        self.until(lambda one: len(one.submitted) == one.verdicts_wanted and one.draft, **options)

    def await_trouble(self, cause, **options):
        self.until(lambda one: cause in one.troubles, **options)

    def rest(self):
        """Returns the troubles that they have met since their last rest."""
        troubles = set()
        for one in self:
            one.at_work.clear()
            troubles, one.troubles = troubles | one.troubles, set()
        return troubles
