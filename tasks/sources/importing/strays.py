"""Files that are in the folder, though not where the table says."""

import difflib
import itertools
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from blindgrade.tables.problems import counted, quoted, some_of
from tasks.sources.importing.bundles import Bundle, composed, is_clutter, readable_name
from tasks.sources.importing.fields import file_name
from tasks.sources.importing.report import MissingFile
from tasks.sources.importing.source import Source

_MOST_SEARCHED = 20_000
_MOST_HINTS = 10
_MOST_GUESSED = 20
"""Missing files whose spelling is compared with every name, which is slow."""


def unlisted_folders(source: Source, ids: Collection[str], columns: Sequence[str]) -> list[str]:
    """`ids` are of the rows that list no file in any of `columns`."""
    if not source.has_table:
        return []
    bundle = source.bundle
    folders = [
        parent / name
        for start in source.starts
        for parent in (start, *(start / column for column in columns))
        for name in bundle.names_in(parent)
        if composed(readable_name(name)) in ids and parent / name != source.folder
    ]
    names = [
        quoted(readable_name(str(folder)))
        for folder in folders
        if bundle.is_folder(folder) and any(_files_under(bundle, folder))
    ]
    if not names:
        return []
    return [
        f"The table lists no files for {counted(len(names), 'task')} with a folder of that name: "
        f"{some_of(names)}. Only the files listed in {' or '.join(columns)} are imported."
    ]


def whereabouts(source: Source, missing: Sequence[MissingFile]) -> list[str]:
    """A namesake is never taken in a missing file's place: it may be another task's."""
    if not missing:
        return []
    start = source.starts[0]
    namesakes = defaultdict(list)
    for path in _files_under(source.bundle, start):
        name = composed(readable_name(path.name)).casefold()
        namesakes[name].append(readable_name(str(path.relative_to(start))))

    def like(name: str, *, guess: bool) -> list[str]:
        if name in namesakes or not guess:
            return namesakes.get(name, [])
        near = [
            other for other in namesakes if PurePosixPath(other).stem == PurePosixPath(name).stem
        ]
        near = near or difflib.get_close_matches(name, namesakes, n=2, cutoff=0.88)
        return [path for other in near for path in namesakes[other]]

    hints = (
        f"For {quoted(path, most=200)}, did you mean {quoted(found[0], most=200)}?"
        for at, path in enumerate(dict.fromkeys(file.path for file in missing))
        if len(found := like(file_name(path).casefold(), guess=at < _MOST_GUESSED)) == 1
    )
    return list(itertools.islice(hints, _MOST_HINTS))


def _files_under(bundle: Bundle, top: PurePosixPath) -> Iterator[PurePosixPath]:
    """The nearest first, and not all, since a lone table may lie in a home folder."""
    waiting, seen = deque([top]), 0
    while waiting and seen < _MOST_SEARCHED:
        folder = waiting.popleft()
        for name in bundle.names_in(folder):
            seen += 1
            if name.startswith(".") or is_clutter(name) or bundle.is_link(path := folder / name):
                continue
            if bundle.is_folder(path):
                waiting.append(path)
            else:
                yield path
