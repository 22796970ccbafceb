"""Reading a stored file while checking that it is what the database says it is."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, cast

from botocore.exceptions import BotoCoreError, ClientError  # type: ignore[import-untyped]
from django.core.files.storage import default_storage

from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted
from tasks.storage import RangeStorage


class DamagedFile(Exception):
    """Its message follows the file's name: "is missing"."""


class StoredFile(NamedTuple):
    name: str
    size: int
    sha256: str = ""
    """Empty for an upload, which has none."""

    @classmethod
    def of_blob(cls, sha256: str, size: int) -> "StoredFile":
        return cls(f"{sha256[:2]}/{sha256}", size, sha256)

    def chunks(self) -> Iterator[bytes]:
        """`DamagedFile` can come after the last chunk."""
        digest, read = hashlib.sha256(), 0
        try:
            with reaching_the_bucket():
                if (size := default_storage.size(self.name)) != self.size:
                    raise DamagedFile(f"has {counted(size, 'byte')} in place of {self.size:,}")
                storage = cast(RangeStorage, default_storage)
                for chunk in storage.read_range(self.name, 0, size) if size else ():
                    digest.update(chunk)
                    read += len(chunk)
                    yield chunk
        except FileNotFoundError:
            raise DamagedFile("is missing") from None
        except OSError as error:
            raise DamagedFile(f"cannot be read ({error.strerror or error})") from error
        if read != self.size or self.sha256 not in ("", digest.hexdigest()):
            raise DamagedFile("does not match its checksum")


@contextmanager
def reaching_the_bucket() -> Iterator[None]:
    """An outage says nothing about the files, so it is never reported as damage."""
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise Refusal(
            f"The S3 bucket cannot be used: {error}. `blindgrade doctor` checks its settings."
        ) from error
