from collections.abc import Iterator
from pathlib import Path

from blindgrade.documents.formats import Family, Format
from blindgrade.documents.passages.passage import Passage
from blindgrade.documents.text_encoding import decode_text


def read_passages(path: Path, format: Format) -> Iterator[Passage]:
    if format.family in {Family.TEXT, Family.MARKDOWN, Family.TABLE}:
        for number, line in enumerate(decode_text(path.read_bytes()).splitlines(), start=1):
            yield Passage(f"line {number}", line)
