"""Kept apart from `tasks.storage`, so that boto3 loads only where a bucket is used."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from typing import Any

from botocore.config import Config  # type: ignore[import-untyped]
from botocore.exceptions import ClientError  # type: ignore[import-untyped]
from storages.backends.s3 import S3Storage

from tasks.outages import BucketIsAway, Outage, outage_behind
from tasks.storage import CHUNK_BYTES

CONNECT_SECONDS, SILENT_SECONDS, TRIES = 3, 10, 2
SILENT_SECONDS_IN_A_WRITE = 120  # a store may say nothing while it joins a large upload's parts
_SECONDS_FOR_ANOTHERS_ANSWER = 0.5


class BucketStorage(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # boto's own limits would hold a page for five minutes. A job is tried again anyway.
        tries = {} if os.environ.get("AWS_MAX_ATTEMPTS") else {"total_max_attempts": TRIES}
        mode = os.environ.get("AWS_RETRY_MODE") or "standard"
        limits = Config(
            connect_timeout=CONNECT_SECONDS,
            read_timeout=SILENT_SECONDS,
            retries={"mode": mode, **tries},
        )
        self.client_config: Config = self.client_config.merge(limits)
        self.silent_seconds_in_a_write = SILENT_SECONDS_IN_A_WRITE
        self._options = options
        self._is_away = False
        self._asking = threading.Lock()

    def _save(self, name: str, content: Any) -> str:
        return str(self._writer._save(name, content))

    @cached_property
    def _writer(self) -> S3Storage:
        patient = self.client_config.merge(Config(read_timeout=self.silent_seconds_in_a_write))
        return S3Storage(**self._options | {"client_config": patient})

    def exists(self, name: str) -> bool:
        try:
            with self._sparing_threads():
                self.size(name)
        except FileNotFoundError:
            return False
        return True

    def read_range(self, name: str, start: int, length: int) -> Iterator[bytes]:
        # `open()` would download the whole object first.
        try:
            with self._sparing_threads():
                answer = self.bucket.Object(name).get(Range=f"bytes={start}-{start + length - 1}")
        except ClientError as error:
            if error.response["Error"].get("Code") == "NoSuchKey":
                raise FileNotFoundError(name) from error  # as from a folder
            raise
        with closing(answer["Body"]) as body:
            yield from body.iter_chunks(CHUNK_BYTES)

    @contextmanager
    def _sparing_threads(self) -> Iterator[None]:
        """While the bucket is away, one thread at a time waits for it. The rest save drafts."""
        with ExitStack() as held:
            if self._is_away:
                if not self._asking.acquire(timeout=_SECONDS_FOR_ANOTHERS_ANSWER):
                    raise BucketIsAway("It has not answered since its last failure.")
                held.callback(self._asking.release)
            try:
                yield
            except Exception as error:
                self._is_away = outage_behind(error) is Outage.BUCKET
                raise
            self._is_away = False
