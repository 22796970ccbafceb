"""An upload as one object in storage, where a worker on another machine can reach it."""

import re
import secrets
import shutil
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted, printable, quoted
from tasks import storage
from tasks.sources.models import Upload

MOST_BYTES = 20 * 1024**3
MOST_FILES = 10_000
_MOST_NAME_LENGTH = 1000
_TABLES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet")
_BY_COMMAND = "Import it with `blindgrade import`, which has no such limit."

Files = Sequence["File[Any]"]
"""A file's name may be its path within a folder."""


def check_limits(*, size: int, count: int = 1) -> None:
    if size > MOST_BYTES:
        raise Refusal(f"An upload can have at most {MOST_BYTES // 1024**3} GB. {_BY_COMMAND}")
    if count > MOST_FILES:
        raise Refusal(f"An upload can have at most {MOST_FILES:,} files. Zip them first.")
    if size > (free := shutil.disk_usage(str(settings.FILE_UPLOAD_TEMP_DIR)).free):
        raise Refusal(
            f"The upload has {size // 1024**2:,} MB, and the server's disk has "
            f"{free // 1024**2:,} MB free. Make room in the data folder."
        )


def check_files(files: Files) -> None:
    check_limits(size=sum(file.size for file in files), count=len(files))
    if _is_lone(files) and not files[0].size:
        raise Refusal("That file is empty.")
    for name, count in Counter(map(_path_of, files)).items():
        if {"", ".", ".."} & set(name.split("/")) or len(name) > _MOST_NAME_LENGTH:
            raise Refusal(f"{quoted(name)} is not the name of a file within a folder.")
        if count > 1:
            raise Refusal(f"Two files are named {quoted(name)}. Upload their folder, or a zip.")


def label_of(files: Files) -> str:
    tops = {_path_of(file).partition("/")[0] for file in files}
    if len(tops) > 1:
        first = min(tops, key=lambda top: (not top.lower().endswith(_TABLES), top))
        return f"{printable(first)} and {counted(len(files) - 1, 'more file')}"
    top = printable(tops.pop())
    return top if _is_lone(files) else f"{top}/ ({counted(len(files), 'file')})"


def storage_name_for(files: Files) -> str:
    """A lone table names files beside it and one folder up, so both hold nothing else."""
    name = _path_of(files[0]) if _is_lone(files) else "files.zip"
    if not re.fullmatch(r"\w[\w.-]{0,99}", name, re.ASCII):
        name = "upload" + re.sub(r"[^.\w]", "", PurePosixPath(name).suffix[:16], flags=re.ASCII)
    return f"uploads/{secrets.token_hex(16)}/table/{name}"


def keep(files: Files, *, storage_name: str) -> None:
    """Several files become one zip, so that none is ever written under a name that it gives."""
    if _is_lone(files):
        with files[0].open("rb") as lone:
            default_storage.save(storage_name, File(lone, name="upload"))
        return
    with storage.scratch_folder() as scratch, (Path(scratch) / "files.zip").open("w+b") as packed:
        with zipfile.ZipFile(packed, "w") as archive:
            for file in files:
                with (
                    file.open("rb") as source,
                    archive.open(_path_of(file), "w", force_zip64=True) as member,
                ):
                    shutil.copyfileobj(source, member, storage.CHUNK_BYTES)
        packed.seek(0)
        default_storage.save(storage_name, File(packed, name="upload"))


@contextmanager
def on_disk(upload: Upload, *, progress: Callable[[int, int], None]) -> Iterator[Path]:
    name = upload.storage_name
    if not name or not default_storage.exists(name):
        raise Refusal("The uploaded file is no longer in storage. Upload it again.")
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(name))
        return
    size = default_storage.size(name)
    with storage.scratch_folder() as scratch:
        path = Path(scratch, *PurePosixPath(name).parts[1:])
        path.parent.mkdir(parents=True)
        with path.open("wb") as copy:
            for chunk in cast(storage.RangeStorage, default_storage).read_range(name, 0, size):
                copy.write(chunk)
                progress(copy.tell(), size)
        yield path


def remove(upload: Upload) -> None:
    if not upload.storage_name:
        return
    if isinstance(default_storage, FileSystemStorage):
        with suppress(FileNotFoundError):  # with its folders, and any half-written copy
            shutil.rmtree(Path(default_storage.path(upload.storage_name)).parents[1])
    else:
        default_storage.delete(upload.storage_name)
    Upload.objects.filter(pk=upload.pk).update(storage_name="")


def _is_lone(files: Files) -> bool:
    return len(files) == 1 and "/" not in _path_of(files[0])


def _path_of(file: "File[Any]") -> str:
    return (file.name or "upload").replace("\\", "/").replace("\0", "")
