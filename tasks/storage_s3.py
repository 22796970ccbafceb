"""Kept apart from `tasks.storage`, so that boto3 loads only where a bucket is used."""

from collections.abc import Iterator
from contextlib import closing

from storages.backends.s3 import S3Storage

from tasks.storage import CHUNK_BYTES


class BucketStorage(S3Storage):  # type: ignore[misc]
    def exists(self, name: str) -> bool:
        try:
            self.size(name)
        except FileNotFoundError:
            return False
        return True

    def read_range(self, name: str, start: int, length: int) -> Iterator[bytes]:
        # `open()` would download the whole object first.
        answer = self.bucket.Object(name).get(Range=f"bytes={start}-{start + length - 1}")
        with closing(answer["Body"]) as body:
            yield from body.iter_chunks(CHUNK_BYTES)
