"""Rows are read in one short snapshot. Files never change, so they are copied after it."""

import gzip
import json
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection
from django.utils import timezone

from blindgrade.errors import Refusal
from blindgrade.tables.problems import some_of
from config.operations.backups import archive, rows, schema
from config.operations.backups.manifest import Manifest, Table
from config.operations.file_readers import reading_every_file
from config.operations.progress import Advance, Stages, unwatched
from config.operations.snapshot import snapshot
from config.operations.stored_files import DamagedFile, StoredFile, reaching_the_bucket


def back_up(
    *, path: Path, on_damage: Callable[[str], None] | None = None, stages: Stages = unwatched
) -> Manifest:
    """It writes nothing to the database, and does not migrate it.

    A damaged file is refused or, with `on_damage`, left out and described to it.
    """
    try:
        with _whole_or_absent(path) as out, reading_every_file(), ExitStack() as held:

            def scratch() -> IO[bytes]:
                return held.enter_context(archive.scratch_file())

            writer, listing = archive.Writer(out, checksums=scratch()), scratch()
            with snapshot():
                migrations, models = _state()
                began, dumps = timezone.now(), {name: scratch() for name in models}
                tables = _dump(models, dumps, stages)
                uploads, size = _uploads(models), _list_blobs(models, listing)
            manifest = Manifest(version("blindgrade"), began, migrations, tables)
            writer.add_bytes(archive.MANIFEST, manifest.to_json())
            writer.add_bytes(archive.SECRET_KEY, settings.SECRET_KEY.encode())
            for name, dump in dumps.items():
                writer.add_file(archive.table_member(name), dump)
            skipped = scratch()
            with stages("Copying files", size, "B") as advance:
                for fault in _add_files(writer, uploads, listing, advance):
                    (on_damage or _refuse)(fault)
                    skipped.write(f"{fault}\n".encode())
            writer.add_file(archive.SKIPPED, skipped)
            writer.finish()
    except DatabaseError as error:
        raise Refusal(f"The database cannot be read: {error}") from error
    except OSError as error:
        raise Refusal(
            f"{path} cannot be written: {error.strerror or error}. "
            "Its folder must exist, and it and the data folder need room."
        ) from error
    return manifest


def whereabouts() -> str:
    """A backup of the wrong database looks like any other."""
    database = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"the SQLite file {database['NAME']}"
    return f"the PostgreSQL database {database['NAME']} on {database['HOST'] or 'this machine'}"


def _state() -> tuple[list[str], dict[str, schema.Model]]:
    migrations = schema.applied_migrations()
    if not migrations:
        raise Refusal(
            f"There is no installation in {whereabouts()}. "
            "Set BLINDGRADE_HOME and DATABASE_URL as they are for the server."
        )
    if unknown := schema.unknown_among(migrations):
        raise Refusal(
            f"A newer Blindgrade has migrated this database ({some_of(unknown)}), so this one "
            "would leave data out. Back it up with that release."
        )
    return migrations, schema.models_after(migrations)


def _dump(
    models: dict[str, schema.Model], dumps: dict[str, IO[bytes]], stages: Stages
) -> dict[str, Table]:
    counts = {name: model._base_manager.count() for name, model in models.items()}
    with stages("Reading the database", sum(counts.values()), "row") as advance:
        for name, model in models.items():
            written = 0
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=dumps[name]) as packed:
                for line in rows.lines_of(model):
                    packed.write(line)
                    written += 1
                    advance(1)
            if written != counts[name]:
                raise Refusal(
                    f"The database is damaged: {name} counts {counts[name]:,} rows, and gives "
                    f"{written:,}. No backup was written. Copy the database by hand. If "
                    "`blindgrade verify` names only indexes, the SQL command REINDEX mends them."
                )
    return {
        name: Table(list(rows.fields_of(model)), counts[name], rows.last_id_of(model))
        for name, model in models.items()
    }


def _list_blobs(models: dict[str, schema.Model], listing: IO[bytes]) -> int:
    """Gives their total size."""
    total = 0
    if blobs := models.get("tasks_blob"):
        for sha256, size in blobs._base_manager.values_list("sha256", "size").iterator():
            listing.write(json.dumps(StoredFile.of_blob(sha256, size)).encode() + b"\n")
            total += size
    listing.seek(0)
    return total


def _uploads(models: dict[str, schema.Model]) -> list[str]:
    if uploads := models.get("sources_upload"):
        waiting = uploads._base_manager.exclude(storage_name="")
        return list(waiting.values_list("storage_name", flat=True))
    return []


def _add_files(
    writer: archive.Writer, uploads: list[str], blobs: IO[bytes], advance: Advance
) -> Iterator[str]:
    """Yields what is wrong with each that is left out."""
    for name in uploads:
        # One can have been imported and removed since. Its job then asks for it again.
        with suppress(FileNotFoundError), reaching_the_bucket():
            fault = _add(writer, StoredFile(name, default_storage.size(name)), lambda _: None)
            if fault and default_storage.exists(name):
                yield fault
    for line in blobs:
        if fault := _add(writer, StoredFile(*json.loads(line)), advance):
            yield fault


def _add(writer: archive.Writer, file: StoredFile, advance: Advance) -> str:
    """Gives what is wrong with the file, if it was left out."""

    def chunks() -> Iterator[bytes]:
        for chunk in file.chunks():
            advance(len(chunk))
            yield chunk

    try:
        writer.add(archive.FILES + file.name, file.size, chunks())
    except DamagedFile as damage:
        return f"The stored file {file.name} {damage}."
    return ""


def _refuse(fault: str) -> None:
    raise Refusal(
        f"{fault} No backup was written. `blindgrade verify` lists the damage, and "
        "--skip-damaged backs up everything else."
    )


@contextmanager
def _whole_or_absent(path: Path) -> Iterator[IO[bytes]]:
    """Written under another name, which only its owner can read."""

    def require_free() -> None:
        if os.path.lexists(path):
            taken = "is a folder" if path.is_dir() else "exists, and is never overwritten"
            raise Refusal(f"{path} {taken}. Give the name of a new file.")

    require_free()
    with ExitStack() as held:
        draft = held.enter_context(
            NamedTemporaryFile(dir=path.parent, prefix="blindgrade-", suffix=".part", delete=False)
        )
        held.callback(Path(draft.name).unlink, missing_ok=True)
        yield draft.file
        draft.flush()
        os.fsync(draft.fileno())
        try:
            os.link(draft.name, path)
        except OSError:  # taken meanwhile, or a file system without hard links
            require_free()
            Path(draft.name).rename(path)
    with suppress(OSError):  # not every file system can sync a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
