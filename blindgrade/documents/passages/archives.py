import zipfile
from collections.abc import Iterator
from pathlib import Path

from blindgrade.documents.passages.nesting import Nesting
from blindgrade.documents.passages.passage import Passage


def read_archive(path: Path, nesting: Nesting) -> Iterator[Passage]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            yield Passage("the name of a member", member.filename)
            if not member.is_dir():
                with archive.open(member) as stream:
                    yield from nesting.read(stream, name=member.filename, place=member.filename)
