"""hf:// addresses: a dataset on the Hugging Face Hub, downloaded so that it imports as a folder."""

import contextlib
import hashlib
import re
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from django.conf import settings
from filelock import FileLock, Timeout

from blindgrade.errors import Refusal
from blindgrade.tables.problems import quoted

if TYPE_CHECKING:
    from tasks.sources.importing.hub_client import Dataset, HubFile

BytesProgress = Callable[[int, int], None]
"""Called with the bytes that are here and the bytes in all. It may raise to stop the download."""

KEPT_FOR_SECONDS = 7 * 24 * 3600
# As a Path, an address has lost one of its slashes.
_ADDRESS = re.compile(r"hf://?(.*)", re.IGNORECASE | re.DOTALL)
_WEB_ADDRESS = re.compile(r"(https?|s3|gs|ftp):/", re.IGNORECASE)


@dataclass(frozen=True)
class Download:
    path: Path
    address: str = ""
    """With the commit that was read, so that it names the same files tomorrow."""


@contextlib.contextmanager
def fetched(source: str | Path, *, keep: bool, progress: BytesProgress) -> Iterator[Download]:
    """Download an hf:// address. A path on this machine is given back as it is.

    What has arrived stays for the next try, unless the block ends well and `keep` is false.
    """
    if not (address := _ADDRESS.fullmatch(str(source).strip())):
        if _WEB_ADDRESS.match(str(source)):
            raise Refusal(
                "Only an address such as hf://openai/gdpval is fetched. "
                "Download anything else, and give its path."
            )
        yield Download(Path(source))
        return
    # huggingface_hub is slow to import, and every command imports this package.
    from tasks.sources.importing.hub_client import find_dataset  # noqa: PLC0415

    dataset = find_dataset(address[1])
    folder = _downloads() / f"{dataset.name.replace('/', '--')}@{dataset.commit}"
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(_holding(folder, progress))
            remove_old_downloads()
            _download(dataset, folder, progress)
        except OSError as error:
            raise Refusal(
                f"The download cannot be written to {_downloads()}: {error.strerror}. "
                "Mend that and import again: it goes on where it stopped."
            ) from None
        yield Download(folder / "files" / dataset.path, dataset.address)
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)


def remove_old_downloads() -> None:
    """Those that a dry run or a failure left, and that nobody came back to."""
    for folder in _downloads().glob("*@*/"):
        with contextlib.suppress(Timeout, OSError), _lock_of(folder).acquire(blocking=False):
            if time.time() - folder.stat().st_mtime > KEPT_FOR_SECONDS:
                shutil.rmtree(folder)


def _downloads() -> Path:
    return Path(settings.BLINDGRADE_HOME, "downloads")


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder.with_name(f"{folder.name}.lock"))


@contextlib.contextmanager
def _holding(folder: Path, progress: BytesProgress) -> Iterator[None]:
    """Two imports of one dataset take turns, as the first may remove the files."""
    folder.parent.mkdir(exist_ok=True)
    lock = _lock_of(folder)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=1)
        except Timeout:
            progress(0, 0)
    try:
        (folder / "begun").mkdir(parents=True, exist_ok=True)
        folder.touch()
        yield
    finally:
        lock.release()


def _download(dataset: "Dataset", folder: Path, progress: BytesProgress) -> None:
    files = _needed(dataset)
    total = sum(file.size for file in files)
    begun = {
        file: folder / "begun" / hashlib.sha256(file.name.encode()).hexdigest()
        for file in files
        if not (folder / "files" / file.name).is_file()
    }
    done = total - sum(file.size - _size_of(part) for file, part in begun.items())
    _check_room(folder, total - done)
    progress(done, total)
    for file, part in begun.items():
        done -= _size_of(part)
        dataset.fetch(file, part, lambda size: progress(done + size, total))  # noqa: B023 (called now)
        target = folder / "files" / file.name
        target.parent.mkdir(parents=True, exist_ok=True)
        part.replace(target)
        done += file.size
        progress(done, total)


def _needed(dataset: "Dataset") -> list["HubFile"]:
    """A table lists files beside it and, from a folder named data, one folder up."""
    path = PurePosixPath(dataset.path)
    names = [PurePosixPath(file.name) for file in dataset.files]
    if not any(name.is_relative_to(path) for name in names):
        lack = f"no file or folder {quoted(path, most=200)}" if dataset.path else "no files"
        raise Refusal(f"The dataset {dataset.name} has {lack}.")
    top = path.parent if path in names else path
    top = top.parent if top.name == "data" and path in names else top
    return [file for file in dataset.files if PurePosixPath(file.name).is_relative_to(top)]


def _size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _check_room(folder: Path, size: int) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        raise Refusal(
            f"The download needs {-(-size // 1024**2):,} MB more, and the disk has "
            f"{free // 1024**2:,} MB free. Make room in {_downloads()}, and import again."
        )
