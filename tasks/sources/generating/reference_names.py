"""Reference files keep their names in the sandbox, as far as one folder can hold them."""

from collections.abc import Sequence
from pathlib import PurePosixPath

_MOST_BYTES = 255


def names_in_sandbox(names: Sequence[str]) -> list[str]:
    """Two files of one task can have one name, since import drops their folders."""
    given: list[str] = []
    for name in names:
        path = PurePosixPath(name if name.strip(".") else "file")
        stem, suffix = (path.stem, path.suffix) if len(path.suffix) <= 16 else (path.name, "")
        number = 1
        while (fit := _cut(stem, f" ({number}){suffix}" if number > 1 else suffix)) in given:
            number += 1
        given.append(fit)
    return given


def _cut(stem: str, ending: str) -> str:
    return stem.encode()[: _MOST_BYTES - len(ending.encode())].decode(errors="ignore") + ending
