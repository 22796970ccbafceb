"""What people and scripts are told during an outage."""

import io
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, IncompleteRead

import psycopg
import pytest
from botocore.exceptions import ReadTimeoutError
from django.db import OperationalError, connection
from django.test import Client

from grading.models import Judgment
from tasks import storage, storage_s3
from tasks.outages import BucketIsAway, Outage, outage_behind
from tests import cast, servers


def no_database(*_):
    raise OperationalError from psycopg.OperationalError("connection to db.internal refused")


def no_bucket(*_):
    raise BucketIsAway
    yield


@pytest.fixture
def at_a_pair(db, tmp_path):
    study = cast.running_study(tmp_path, [cast.task("a")])
    grader = cast.grader(study)
    grader.raise_request_exception = False
    return study, grader, cast.next_pair(grader)


def test_a_verdict_that_meets_no_database_is_handed_back_to_send_again(at_a_pair, caplog):
    _, grader, url = at_a_pair
    token = cast.page(grader.get(url)).select_one("[name=csrfmiddlewaretoken]")["value"]
    strict = Client(enforce_csrf_checks=True, raise_request_exception=False)
    strict.cookies = grader.cookies
    form = {"verdict": "B", "critique": "An <hour> of work.", "csrfmiddlewaretoken": token}
    with connection.execute_wrapper(no_database):
        refused = strict.post(url, form)
        draft = strict.post(f"{url}draft/", form, headers={"HX-Request": "true"})
        forged = strict.post(url, form | {"csrfmiddlewaretoken": "x" * 64})

    assert [(one.status_code, one["Retry-After"]) for one in (refused, draft)] == [(503, "5")] * 2
    assert draft.json() == {"error": Outage.DATABASE.value}
    assert "db.internal" not in refused.text
    assert "db.internal" in caplog.text
    assert "Traceback" not in caplog.text
    assert "Send it again</button>" not in forged.text
    again = {field["name"]: field["value"] for field in cast.page(refused).select("form input")}
    assert [strict.post(url, again).status_code for _ in range(2)] == [302, 302]
    assert Judgment.objects.get().critique == "An <hour> of work."


def test_with_no_bucket_both_sides_fail_alike_and_verdicts_are_taken(at_a_pair, monkeypatch):
    _, grader, url = at_a_pair
    monkeypatch.setattr(storage.LocalStorage, "read_range", no_bucket)
    for path in ("1/", "1/pane/", "1/download/", "1/parts/0/"):
        first, second = (grader.get(f"{url}{side}/{path}") for side in "AB")
        assert (first.status_code, first.content) == (503, second.content)
        assert first.headers == second.headers
        assert first["Cache-Control"] == "no-store"
    assert cast.grade(grader, url).url == "/grade/"


def test_the_web_server_does_not_end_a_failed_download_as_it_ends_a_whole_one(tmp_path):
    """A table has no length ahead, so only this keeps half of one from being counted."""
    (tmp_path / "failing.py").write_text(
        "def application(request, start):\n"
        "    start('200 OK', [])\n"
        "    return (b'row' * (1 // left) for left in (1, 0))\n"
    )
    (port,) = servers.lasting_ports(1)
    command = [sys.executable, "-m", "granian", "--interface", "wsgi", "--host", "127.0.0.1"]
    command += ["--port", str(port), "failing:application"]

    def connect():
        socket.create_connection(("127.0.0.1", port)).close()

    with (
        servers.Server(command, tmp_path, is_ready=connect),
        closing(HTTPConnection("127.0.0.1", port, timeout=240)) as web,
    ):
        web.request("GET", "/")
        with pytest.raises((IncompleteRead, ConnectionError)):
            web.getresponse().read()


def test_a_stored_file_that_ends_early_is_never_taken_for_a_whole_one(db):
    blob = storage.store(io.BytesIO(b"A file of which half is lost."))
    with storage.default_storage.open(blob.storage_name, "wb") as file:
        file.write(b"A file")
    with pytest.raises(OSError, match="cut short"):
        storage.read(blob)


def bucket_at(server):
    return storage_s3.BucketStorage(
        bucket_name="bucket",
        endpoint_url=f"http://127.0.0.1:{server.getsockname()[1]}",
        access_key="tests",
        secret_key="not-a-secret",
        region_name="us-east-1",
    )


def test_a_bucket_may_be_silent_for_longer_in_a_write_than_in_a_read(monkeypatch):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    monkeypatch.setattr(storage_s3, "SILENT_SECONDS", 0.01)
    with socket.create_server(("127.0.0.1", 0)) as slow, ThreadPoolExecutor(1) as other:
        slow.settimeout(240)
        bucket = bucket_at(slow)
        writing = other.submit(bucket.save, "name", io.BytesIO(b"work"))
        with slow.accept()[0] as line:
            while (heard := line.recv(1 << 16)) and not heard.endswith(b"work"):
                pass
            with pytest.raises(ReadTimeoutError):
                bucket.exists("name")
            line.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
            assert writing.result() == "name"


def test_a_bucket_that_hangs_holds_up_one_thread_and_not_all(monkeypatch):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    monkeypatch.setattr(storage_s3, "SILENT_SECONDS", 240)
    monkeypatch.setattr(storage_s3, "_SECONDS_FOR_ANOTHERS_ANSWER", 0)

    def read():
        try:
            return list(bucket.read_range("name", 0, 1))
        except Exception as error:
            return outage_behind(error)

    with socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor(1) as other:
        silent.settimeout(240)
        bucket = bucket_at(silent)
        first = other.submit(read)
        silent.accept()[0].close()
        assert first.result() is Outage.BUCKET
        second = other.submit(read)
        with silent.accept()[0]:
            assert (read(), second.done()) == (Outage.BUCKET, False)
        assert second.result() is Outage.BUCKET
