import shutil
import socket
from dataclasses import replace
from types import SimpleNamespace

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from accounts.sign_in.options import Provider
from config.operations import reach_checks, service_checks
from config.operations.doctor import CHECKS, examine
from tasks import storage
from tasks.jobs.workers import report_alive
from tasks.models import Blob, Job
from tests import servers
from tests.accounts.sign_in.provider import ProviderServer
from tests.installation import Installation
from tests.mail_server import mail_server

SECRET = "planted-secret"


def said(name):
    finding = examine(CHECKS[name])
    assert SECRET not in finding.words
    return f"{finding.health} {finding.words}"


@pytest.fixture
def silent_port(monkeypatch):
    """It takes a connection and never answers, as a frozen server does."""
    for module in (service_checks, reach_checks):
        monkeypatch.setattr(module, "PATIENCE_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


def test_a_default_installation_fails_nothing_and_lacks_only_a_worker(db):
    names = ["Database", "Redis", "Files", "E-mail", "Address", "Sign-in"]
    assert [said(name).split()[0] for name in names] == ["ok"] * 6
    Job.objects.create(kind="make-take", lane="models")
    report_alive(name="here")
    assert said("Workers").startswith("warning None is up for models, with 1 job queued. Start")
    report_alive(name="there", lane="models")
    assert said("Workers") == "ok Up: 1 for files, 1 for models."


def test_a_nearly_full_or_unwritable_folder_is_named(monkeypatch, settings, tmp_path):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**29))
    assert "0.5 GiB free. Make room" in said("Data folder")
    settings.FILE_UPLOAD_TEMP_DIR = tmp_path / "gone"
    assert said("Data folder").startswith(f"failed {tmp_path}/gone cannot be written")


@pytest.mark.django_db
def test_a_database_that_a_newer_release_migrated_fails():
    MigrationRecorder(connection).record_applied("tasks", "9999_later")
    assert "tasks.9999_later. Install that release here too." in said("Database")


def test_redis(settings, silent_port):
    with servers.redis("--requirepass", "right") as variables:
        settings.REDIS_URL = variables["REDIS_URL"].replace("//", "//:right@")
        assert said("Redis") == "ok It answers, and takes a write."
        settings.REDIS_URL = settings.REDIS_URL.replace("right", SECRET)
        assert said("Redis").startswith("failed It refuses the password")
    assert "Start it, or correct REDIS_URL" in said("Redis")
    settings.REDIS_URL = f"redis://:{SECRET}@127.0.0.1:{silent_port}/0"
    assert said("Redis").startswith("failed It cannot be used: Timeout")


@pytest.mark.skipif(not servers.SEAWEEDFS, reason="SeaweedFS is not installed")
def test_s3(settings, monkeypatch, silent_port):
    def with_bucket(name="blindgrade", **variables):
        for variable, value in variables.items():
            monkeypatch.setenv(variable, value)
        files = {"BACKEND": "tasks.storage_s3.BucketStorage", "OPTIONS": {"bucket_name": name}}
        settings.STORAGES = settings.STORAGES | {"default": files}
        return said("Files")

    with servers.s3() as variables, monkeypatch.context() as patient:
        patient.setattr(service_checks, "PATIENCE_SECONDS", 60)
        assert with_bucket(**variables).endswith("took a write, a ranged read and a deletion.")
        with pytest.raises(FileNotFoundError, match=r"is missing\. Run `blindgrade verify`"):
            storage.read(Blob("0" * 64, size=1))
        assert "Check AWS_ACCESS_KEY_ID" in with_bucket(AWS_SECRET_ACCESS_KEY=SECRET)
    frozen = with_bucket(AWS_ENDPOINT_URL=f"http://127.0.0.1:{silent_port}")
    assert frozen.startswith("failed The S3 bucket “blindgrade” failed to write")
    assert "Check that the server is up" in frozen


def test_mail(settings, silent_port, monkeypatch):
    with mail_server(settings) as inbox, monkeypatch.context() as patient:
        patient.setattr(reach_checks, "PATIENCE_SECONDS", 60)
        assert said("E-mail").endswith("set SMTP_FROM to a real address.")
        settings.DEFAULT_FROM_EMAIL = "grading@example.org"
        assert (said("E-mail").split()[0], inbox.mails) == ("ok", [])
        settings.EMAIL_USE_TLS = True
        assert "Set SMTP_SECURITY" in said("E-mail")
    settings.EMAIL_PORT = silent_port
    assert said("E-mail").endswith("Check SMTP_HOST and SMTP_PORT.")


def test_the_public_address_and_its_proxy(settings, live_server, silent_port, monkeypatch):
    settings.BLINDGRADE_URL = f"https://127.0.0.1:{silent_port}"
    assert said("Address").startswith("warning Set BLINDGRADE_PROXIES=1")
    assert "/health/ does not answer" in said("Address")
    settings.BLINDGRADE_URL, settings.BLINDGRADE_PROXIES = "", 1
    assert "but not BLINDGRADE_URL" in said("Address")
    monkeypatch.setattr(reach_checks, "PATIENCE_SECONDS", 60)
    settings.BLINDGRADE_URL = live_server.url
    assert said("Address").startswith("ok")


def test_the_sign_in_provider(settings):
    def at(issuer):
        settings.SIGN_IN = replace(settings.SIGN_IN, provider=Provider(issuer, "id", SECRET))
        return said("Sign-in")

    with ProviderServer() as server:
        assert at(server.issuer).startswith("ok")
        assert at(f"{server.issuer}/").startswith("failed The provider names another issuer")
        server.shutdown()
    assert "Connection refused. Check that the provider is up" in at(server.issuer)


@pytest.mark.exhaustive
def test_the_command_with_postgresql_up_and_then_down(tmp_path):
    with servers.postgresql() as variables:
        url = variables["DATABASE_URL"].replace("@", f":{SECRET}@")
        site = Installation(tmp_path, DATABASE_URL=url)
        assert "ok       Database: PostgreSQL 1" in site.run("doctor").stdout
    done = site.attempt("doctor")
    assert (done.returncode, done.stderr) == (1, "To mend: Database.\n")
    assert "Check that the server is up" in done.stdout
    assert SECRET not in done.stdout
