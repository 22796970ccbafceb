"""Listing and fetching a dataset on the Hugging Face Hub."""

import contextlib
import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, cast

from httpx2 import HTTPError, InvalidURL
from huggingface_hub import HfApi, errors, hf_hub_url, parse_hf_uri
from huggingface_hub.file_download import http_get
from huggingface_hub.hf_api import RepoSibling
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from blindgrade.errors import Refusal
from blindgrade.hub import AGAIN, cause_of, host
from blindgrade.tables.problems import printable, quoted

MOST_FILES = 20_000
"""The Hub cuts short the listing of a much larger dataset."""
_ANSWER_SECONDS = 60


@dataclass(frozen=True)
class HubFile:
    name: str
    size: int
    sha256: str
    """Of a large file. Git itself holds the others, and knows them by `blob_id`."""
    blob_id: str

    def is_held_by(self, path: Path) -> bool:
        kind = "sha256" if self.sha256 or len(self.blob_id) == 64 else "sha1"
        start = b"" if self.sha256 else b"blob %d\0" % self.size
        digest = hashlib.new(kind, start, usedforsecurity=False)
        with path.open("rb") as stream:
            found = hashlib.file_digest(stream, lambda: digest).hexdigest()
        return path.stat().st_size == self.size and (self.sha256 or self.blob_id) in (found, "")


@dataclass(frozen=True)
class Dataset:
    name: str
    commit: str
    path: str
    """The file or folder in it that the address names, if any."""
    files: list[HubFile]

    @property
    def address(self) -> str:
        return f"hf://datasets/{self.name}@{self.commit}/{self.path}".removesuffix("/")

    def fetch(self, file: HubFile, part: Path, progress: Callable[[int], None]) -> None:
        """Add to `part` what it lacks of the file.

        `hf_hub_download` would throw away a file that is half there, and checks no checksum.
        """
        url = hf_hub_url(self.name, file.name, repo_type="dataset", revision=self.commit)
        with _explained(self.name, file=file.name), part.open("ab") as stream:
            if stream.tell() <= file.size:
                http_get(
                    url,
                    stream,
                    resume_size=stream.tell(),
                    expected_size=file.size,
                    # A range must count the file's own bytes.
                    headers=build_hf_headers(headers={"Accept-Encoding": "identity"}),
                    tqdm_class=cast(Any, lambda initial, **_: _Bar(initial, progress)),
                )
        if not file.is_held_by(part):
            part.unlink()
            raise Refusal(f"{quoted(file.name, most=200)} arrived damaged. {AGAIN}")


class _Bar:
    """What huggingface_hub takes for a progress bar."""

    def __init__(self, size: int, progress: Callable[[int], None]) -> None:
        self._size, self._progress = size, progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def update(self, more: int) -> None:
        self._size += more
        self._progress(self._size)


def find_dataset(address: str) -> Dataset:
    """`address` is what follows hf://."""
    try:
        uri = parse_hf_uri(f"hf://datasets/{address.removeprefix('datasets/').rstrip('/')}")
    except (errors.HfUriError, errors.HFValidationError):
        raise Refusal(
            f"{quoted(f'hf://{address}', most=200)} is not the address of a dataset. Write it "
            "like hf://openai/gdpval, or hf://openai/gdpval@v2 for a branch, tag or commit."
        ) from None
    with _explained(uri.id, revision=uri.revision or "main"):
        try:
            info = HfApi().dataset_info(
                uri.id, revision=uri.revision, files_metadata=True, timeout=_ANSWER_SECONDS
            )
        except errors.HfHubHTTPError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError):
            raise _not_the_hub() from None
    if not re.fullmatch(r"[0-9a-f]{40,64}", info.sha or ""):
        raise _not_the_hub()
    if len(info.siblings or ()) > MOST_FILES:
        raise Refusal(
            f"The dataset {uri.id} has more than {MOST_FILES:,} files. "
            "Download the part that you need, and import its folder."
        )
    return Dataset(uri.id, info.sha or "", uri.path_in_repo, list(map(_file, info.siblings or ())))


def _file(listed: RepoSibling) -> HubFile:
    name = listed.rfilename
    if {"", ".", ".."} & set(re.split(r"[/\\]", name)) or "\0" in name:
        raise Refusal(f"The dataset lists {quoted(name)}, which is not a path within it.")
    if listed.size is None:
        raise _not_the_hub()
    return HubFile(name, listed.size, listed.lfs.sha256 if listed.lfs else "", listed.blob_id or "")


def _not_the_hub() -> Refusal:
    return Refusal(
        f"What answers at {host()} is not the Hugging Face Hub. "
        "Check HF_ENDPOINT, and whether this network wants you to sign in."
    )


@contextlib.contextmanager
def _explained(name: str, *, revision: str = "", file: str = "") -> Iterator[None]:
    """Faults of the disk pass through. No message repeats a URL, which may be signed."""
    try:
        yield
    except errors.HfHubHTTPError as error:
        raise Refusal(cause_of(error, "dataset", name, revision=revision, file=file)) from None
    except errors.OfflineModeIsEnabled:
        raise Refusal(
            "HF_HUB_OFFLINE forbids downloads. Unset it, or import a folder instead."
        ) from None
    except (HTTPError, InvalidURL) as error:
        if file:
            cause = f"The connection broke off in {quoted(file, most=200)}. {AGAIN}"
            raise Refusal(cause) from None
        raise Refusal(
            f"{host()} cannot be reached ({printable(str(error) or 'no answer')}). Check the "
            "connection and any proxy, or download the dataset elsewhere and import its folder."
        ) from None
    except OSError as error:
        if error.errno or not file:
            raise
        # How huggingface_hub says that a file has another size than the one listed.
        raise Refusal(f"{quoted(file, most=200)} did not arrive whole. {AGAIN}") from None
