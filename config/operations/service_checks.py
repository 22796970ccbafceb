"""The doctor's checks of what the settings name. None waits long for a service that is down."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from tempfile import TemporaryFile
from typing import Any

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import Error, connection

from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted, some_of
from config.operations.backups import schema
from config.operations.database import migrate_if_needed
from config.operations.findings import PATIENCE_SECONDS, Finding, Health, failed
from config.operations.storage_owner import why_not_ours
from tasks.jobs.workers import workers_up
from tasks.models import Job, Lane

LITTLE_ROOM = 2**30


def data_folder() -> Finding:
    home = settings.BLINDGRADE_HOME
    try:
        for folder in (home, settings.FILE_UPLOAD_TEMP_DIR):
            with TemporaryFile(dir=folder, buffering=0) as trial:
                trial.write(b"A trial")
    except OSError as error:
        advice = "Make room there, or set BLINDGRADE_HOME to a folder that you own."
        return failed(f"{folder} cannot be written", error.strerror, advice)
    free = shutil.disk_usage(home).free
    words = f"{home} is writable, with {free / 2**30:,.1f} GiB free."
    if free < LITTLE_ROOM:
        return Finding(Health.WARNING, f"{words} Make room, or imports and previews will fail.")
    return Finding(Health.OK, words)


def database() -> Finding:
    is_sqlite = connection.vendor == "sqlite"
    try:
        with _soon():
            connection.ensure_connection()
        if unknown := schema.unknown_among(schema.applied_migrations()):
            what = "A newer Blindgrade has migrated it"
            return failed(what, some_of(unknown), "Install that release here too.")
        migrate_if_needed()
        version = connection.get_database_version()
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA encoding" if is_sqlite else "SHOW server_encoding")
            (encoding,) = cursor.fetchone()
    except (Error, Refusal) as error:
        connection.close()
        advice = (
            f"Check who may write {connection.settings_dict['NAME']}, or restore a backup."
            if is_sqlite
            else "Check that the server is up, that DATABASE_URL has its host, port, user, "
            "password and database, and that the user may create tables."
        )
        return failed(f"{connection.display_name} cannot be used", error, advice)
    name = f"{connection.display_name} {'.'.join(map(str, version))}"
    if encoding not in ("UTF8", "UTF-8"):
        advice = "Back up, and restore into a database created with ENCODING 'UTF8'."
        return failed(f"{name} cannot hold every language's text", encoding, advice, Health.WARNING)
    return Finding(Health.OK, f"{name} answers, and its tables are up to date.")


@contextmanager
def _soon() -> Iterator[None]:
    options = connection.settings_dict["OPTIONS"]
    before = dict(options)
    if connection.vendor == "postgresql":
        options["connect_timeout"] = PATIENCE_SECONDS
    try:
        yield
    finally:
        connection.settings_dict["OPTIONS"] = before


def broker() -> Finding:
    if not settings.REDIS_URL:
        return Finding(Health.OK, "Not set, so jobs are announced through the data folder.")
    import redis  # noqa: PLC0415 (only where it is used)

    waits: dict[str, Any] = dict.fromkeys(
        ["socket_timeout", "socket_connect_timeout"], PATIENCE_SECONDS
    )
    try:
        with closing(redis.Redis.from_url(settings.REDIS_URL, **waits)) as server:
            server.set(f"blindgrade-doctor-{secrets.token_hex(8)}", "A trial", ex=1)
    except redis.AuthenticationError as error:
        advice = "Put its password in REDIS_URL, as in redis://:PASSWORD@HOST:6379/0."
        return failed("It refuses the password", error, advice)
    except (redis.RedisError, ValueError) as error:
        advice = "Start it, or correct REDIS_URL. Meanwhile grading goes on, and jobs wait."
        return failed("It cannot be used", error, advice)
    return Finding(Health.OK, "It answers, and takes a write.")


def files() -> Finding:
    options: Any = settings.STORAGES["default"]["OPTIONS"]
    if "bucket_name" not in options:
        try:
            _try_out(default_storage)
        except OSError as error:
            advice = "Make room there, and let this user write to it."
            return failed(f"{options['location']} cannot be used", error, advice)
        words = f"A trial file was written to {options['location']} and read."
        return _with_its_owner(default_storage, words)
    return _bucket(options)


def _bucket(options: dict[str, Any]) -> Finding:
    from botocore.config import Config  # type: ignore[import-untyped]  # noqa: PLC0415
    from botocore.exceptions import (  # type: ignore[import-untyped]  # noqa: PLC0415
        ClientError,
        NoCredentialsError,
        PartialCredentialsError,
    )

    from tasks.storage_s3 import BucketStorage  # noqa: PLC0415 (boto3 is slow to import)

    bucket, steps = BucketStorage(**options), list[str]()
    bucket.silent_seconds_in_a_write = PATIENCE_SECONDS
    bucket.client_config = bucket.client_config.merge(
        Config(
            connect_timeout=PATIENCE_SECONDS,
            read_timeout=PATIENCE_SECONDS,
            retries={"total_max_attempts": 1},
        )
    )
    name = f"The S3 bucket “{options['bucket_name']}”"
    try:
        _try_out(bucket, steps)
    except Exception as error:  # boto3 has no one kind for all that it raises
        cause: Any = error
        while cause.__cause__ and not isinstance(cause, ClientError | NoCredentialsError):
            cause = cause.__cause__
        code = cause.response["Error"].get("Code") if isinstance(cause, ClientError) else None
        advice = "Check that the server is up, and AWS_ENDPOINT_URL and AWS_DEFAULT_REGION."
        if code == "NoSuchBucket":
            advice = "Create it, or correct BLINDGRADE_S3_BUCKET."
        elif code or isinstance(cause, NoCredentialsError | PartialCredentialsError):
            advice = (
                "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and that they may list the "
                "bucket, and put, get and delete its objects."
            )
        return failed(f"{name} failed to {steps[-1]}", cause if code else error, advice)
    return _with_its_owner(bucket, f"{name} took a write, a ranged read and a deletion.")


def _with_its_owner(storage: Any, words: str) -> Finding:
    if connection.connection is not None and (cause := why_not_ours(storage)):
        return Finding(Health.WARNING, f"{words} {cause}")
    return Finding(Health.OK, words)


def _try_out(storage: Any, steps: list[str] | None = None) -> None:
    """`steps` gains each as it begins."""
    name, steps = f"doctor-{secrets.token_hex(8)}", [] if steps is None else steps
    steps.append("write")
    storage.save(name, ContentFile(b"0123456789"))
    steps.append("read a range")
    try:
        part = b"".join(storage.read_range(name, 3, 4))
    except Exception:
        storage.delete(name)
        raise
    steps.append("delete")
    storage.delete(name)
    if storage.exists(name):
        raise OSError("the trial file is still there")
    if part != b"3456":
        steps.append("read a range")
        raise OSError("other bytes came than were asked for")


def workers() -> Finding:
    if connection.connection is None:
        return Finding(Health.WARNING, "Workers report to the database, so mend that first.")
    up = {lane: workers_up(lane).count() for lane in Lane}
    if absent := [lane.value for lane in Lane if not up[lane]]:
        queued = Job.objects.filter(state=Job.State.QUEUED, lane__in=absent).count()
        waiting = f", with {counted(queued, 'job')} queued" if queued else ""
        return Finding(
            Health.WARNING,
            f"None is up for {' or '.join(absent)}{waiting}. "
            "Start one with `blindgrade serve` or `blindgrade worker`.",
        )
    return Finding(Health.OK, f"Up: {up[Lane.FILES]} for files, {up[Lane.MODELS]} for models.")
