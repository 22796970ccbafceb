from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import OperationalError, connection
from django.utils import timezone

from blindgrade.errors import Refusal
from config.operations.worker_health import name_here
from tasks.jobs.workers import report_alive
from tasks.models import Lane, Worker


def gone(*_):
    raise OperationalError("connection to db.internal failed")


@pytest.mark.parametrize("path", ["/health/", "/ready/"])
def test_a_probe_needs_no_sign_in_and_no_public_name(db, client, path):
    got = client.get(path, headers={"Host": "pod-7:8000"})
    assert (got.status_code, got.text, got["Cache-Control"]) == (200, "ok\n", "no-store")
    assert not got.cookies


def test_without_its_database_a_server_is_alive_but_not_ready_and_says_no_more(db, client):
    with connection.execute_wrapper(gone):
        alive, ready = client.get("/health/"), client.get("/ready/")
    assert (alive.status_code, ready.status_code, ready.text) == (200, 503, "unavailable\n")


def test_a_worker_is_healthy_while_it_reports_from_this_machine(db):
    report_alive(name=name_here(Lane.FILES), lane=Lane.FILES)
    report_alive(name="another-machine:1:models", lane=Lane.MODELS)

    call_command("worker", "--check", "--lane", "files")
    with pytest.raises(Refusal, match="No worker for models on this machine"):
        call_command("worker", "--check")
    with connection.execute_wrapper(gone), pytest.raises(Refusal, match="database cannot say"):
        call_command("worker", "--check", "--lane", "files")
    Worker.objects.update(seen_at=timezone.now() - timedelta(seconds=16))
    with pytest.raises(Refusal, match="No worker for files on this machine"):
        call_command("worker", "--check", "--lane", "files")


@pytest.mark.parametrize("count", [0, -1, 65])
def test_a_senseless_number_of_web_processes_is_refused(db, count):
    with pytest.raises(Refusal, match="from 1 to 64 processes"):
        call_command("serve", port=0, web_processes=count)
