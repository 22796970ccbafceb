"""Open what was given, and find its table among files that may be tables too."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from blindgrade.errors import Refusal
from blindgrade.tables import NotThisTable, Table, read_table
from blindgrade.tables.problems import Problems, printable, some_of
from tasks.sources.importing.archives import is_zip, open_archive
from tasks.sources.importing.bundles import TOP, Bundle, Folder
from tasks.sources.importing.columns import FILE_COLUMNS, TASK_COLUMNS
from tasks.sources.importing.source import Part, Source, refuse_lfs_pointer

_SUFFIXES = {".parquet", ".jsonl", ".ndjson", ".json", ".csv", ".tsv"}
_NEVER_SEARCHED = {*FILE_COLUMNS, "__macosx", "node_modules"}
_DEEPEST = 6
_SHARD = re.compile(r"(?P<split>.+)-(?P<index>\d+)-of-(?P<count>\d+)(-[0-9a-f]+)?\.\w+")
_NUMBERED_PARQUET = re.compile(r"(\d+|part[-_.]\d+.*)\.parquet")


@contextlib.contextmanager
def open_source(path: Path, *, telling_columns: Sequence[str]) -> Iterator[Source]:
    """Open a folder, a zip or a table. The table that is meant has one of `telling_columns`.

    No message names `path`, which for an upload is a temporary name.
    """
    try:
        is_folder = path.is_dir()
        if not is_folder and not path.is_file():
            raise Refusal(f"There is no file or folder at {path}.")
        is_archive = not is_folder and is_zip(path)
    except OSError as error:
        raise Refusal(f"The file cannot be read: {error.strerror}.") from None
    if is_folder:
        yield _find(Folder(path), telling_columns)
    elif is_archive:
        with open_archive(path) as archive:
            yield _find(archive, telling_columns)
    else:
        yield _lone_table(path)


def _lone_table(path: Path) -> Source:
    try:
        with path.open("rb") as stream:
            refuse_lfs_pointer(stream.read(1024), subject="The table ")
            stream.seek(0)
            table = read_table(stream, columns=TASK_COLUMNS)
    except NotThisTable as refusal:
        raise Refusal(f"This is neither a zip nor a table of tasks. {refusal}") from None
    if (shard := _SHARD.fullmatch(path.name)) and int(shard["count"]) > 1:
        table.warnings.append(
            f"This is one of {int(shard['count'])} shards. Import the folder to get them all."
        )
    folder = path.parent.resolve()
    if folder.name == "data":
        return Source(Folder(folder.parent), PurePosixPath("data"), [Part("", table)])
    return Source(Folder(folder), TOP, [Part("", table)])


def _find(bundle: Bundle, telling_columns: Sequence[str]) -> Source:
    readable: dict[PurePosixPath, Source] = {}
    faulty: dict[PurePosixPath, Refusal] = {}
    others: list[str] = []
    for paths in _with_shards_together(_possible_tables(bundle, TOP)):
        try:
            parts = [Part(printable(str(path)), _read(bundle, path)) for path in paths]
            _check_no_shard_is_missing(paths)
            readable[paths[0]] = Source(bundle, paths[0].parent, parts)
        except NotThisTable as refusal:
            others.append(str(refusal))
        except Refusal as refusal:
            faulty[paths[0]] = refusal
    if len(readable) + len(faulty) > 1:
        listed = {file for source in readable.values() for file in source.listed_files()}
        readable = {path: source for path, source in readable.items() if path not in listed}
        faulty = {path: refusal for path, refusal in faulty.items() if path not in listed}
    telling = {p: s for p, s in readable.items() if set(telling_columns) & set(s.columns)}
    candidates = telling if telling or faulty else readable
    if not candidates:
        raise next(iter(faulty.values()), _no_table(others))
    first, *rest = candidates.values()
    if faulty or not all(first.says_the_same_as(other) for other in rest):
        names = some_of(sorted(map(str, [*candidates, *faulty])), most=10)
        cause = (
            f"More than one file could be the table: {names}. "
            "Keep only one, or give that file's path to the command."
        )
        faults = [str(refusal).partition("\n")[0] for refusal in faulty.values()]
        raise Refusal("\n".join([cause, *faults[:10]]))
    return first


def _possible_tables(bundle: Bundle, folder: PurePosixPath) -> Iterator[PurePosixPath]:
    for name in bundle.names_in(folder):
        path = folder / name
        if name.startswith((".", "~$")) or name.lower() in _NEVER_SEARCHED:
            continue
        if bundle.is_folder(path):
            if len(path.parts) <= _DEEPEST and not bundle.is_link(path):
                yield from _possible_tables(bundle, path)
        elif path.suffix.lower() in _SUFFIXES:
            yield path


def _with_shards_together(paths: Iterator[PurePosixPath]) -> list[list[PurePosixPath]]:
    groups = defaultdict(list)
    for path in paths:
        name = path.name
        if shard := _SHARD.fullmatch(name):
            name = f"{shard['split']}-*-of-{shard['count']}{path.suffix}"
        elif _NUMBERED_PARQUET.fullmatch(name):
            name = "*.parquet"
        groups[path.parent, name].append(path)
    return list(groups.values())


def _check_no_shard_is_missing(paths: list[PurePosixPath]) -> None:
    shard = _SHARD.fullmatch(paths[0].name)
    if shard and len(paths) < int(shard["count"]):
        raise Refusal(
            f"The table has {int(shard['count'])} shards, but of those there is only "
            f"{some_of([str(path) for path in paths])}. Add the rest."
        )


def _read(bundle: Bundle, path: PurePosixPath) -> Table:
    name = printable(str(path))
    try:
        with bundle.open(path) as stream:
            refuse_lfs_pointer(stream.read(1024))
            stream.seek(0)
            try:
                return read_table(stream, columns=TASK_COLUMNS)
            except Refusal as refusal:
                fault = refusal
    except Refusal as refusal:
        raise Refusal(f"{name} {refusal}") from None
    raise type(fault)("\n".join(f"{name}: {line}" for line in str(fault).split("\n")))


def _no_table(others: list[str]) -> Refusal:
    problems = Problems()
    problems.add(
        "No table was found. There must be a parquet, JSONL or CSV file with a task_id column, "
        "outside reference_files and deliverable_files."
    )
    for other in others:
        problems.add(other)
    return problems.refusal()
