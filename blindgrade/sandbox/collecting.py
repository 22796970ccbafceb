"""Choosing which of a model's files may leave the sandbox, and under which names."""

import stat
import unicodedata
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from blindgrade.sandbox import tree

MOST_NAMED_SKIPS = 50
# Bytes that are not UTF-8, control characters, and separators of lines.
_UNFIT = {"Cs", "Cc", "Zl", "Zp"}


@dataclass(frozen=True)
class Collected:
    files: list[tuple[str, int]]
    """Each file's name, relative to the folder that was collected, and its size."""
    skipped: list[tuple[str, str]]
    """What was left behind, and why."""


def collect(
    root: Path, folder: tree.Parts, *, most_files: int, most_bytes: int
) -> tuple[Collected, dict[str, tree.Parts]]:
    """Also returns where each name really is. Files nearest the top are taken first."""
    try:
        found = list(tree.walk(root, folder))
    except FileNotFoundError:
        return Collected([], []), {}
    except tree.NotRegular as error:
        return Collected([], [("/".join(folder), plain_text(str(error)))]), {}

    files: list[tuple[str, int]] = []
    skipped: list[tuple[str, str]] = []
    places: dict[str, tree.Parts] = {}
    # A name that is fit as it stands is never displaced by one that was mended.
    found.sort(key=lambda entry: (len(entry[0]), _name(entry[0]) != "/".join(entry[0]), entry[0]))
    for parts, status in found:
        name = _name(parts)
        if stat.S_ISDIR(status.st_mode):
            if len(parts) >= tree.DEEPEST:
                skipped.append((name, "folders are nested too deeply"))
        elif not stat.S_ISREG(status.st_mode):
            skipped.append((name, f"it is {tree.kind_of(status.st_mode)}"))
        elif len(files) >= most_files:
            skipped.append((name, f"there are more than {most_files:,} files"))
        elif status.st_size > most_bytes:
            # Sparse files and hard links are far larger outside than they are on the disk.
            skipped.append((name, "the files are too large together"))
        else:
            most_bytes -= status.st_size
            name = _unused(name, places)
            places[name] = (*folder, *parts)
            files.append((name, status.st_size))
    if (more := len(skipped) - MOST_NAMED_SKIPS) > 1:
        skipped[MOST_NAMED_SKIPS:] = [("…", f"{more:,} more were left out")]
    return Collected(sorted(files), skipped), places


def plain_text(text: str) -> str:
    return "".join("_" if unicodedata.category(letter) in _UNFIT else letter for letter in text)


def _name(parts: tree.Parts) -> str:
    # A backslash would separate folders once the file reaches Windows.
    return plain_text("/".join(parts)).replace("\\", "_")


def _unused(name: str, taken: Container[str]) -> str:
    path, number = PurePosixPath(name), 1
    while name in taken:
        number += 1
        name = str(path.with_name(f"{path.stem} ({number}){path.suffix}"))
    return name
