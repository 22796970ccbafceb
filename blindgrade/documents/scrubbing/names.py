"""Neutral stand-ins for the names of people, folders and files."""

import re

from blindgrade.documents.scrubbing.nesting import Nesting

NEUTRAL_TIME = "2000-01-01T00:00:00Z"

# A drive, a network share, a file URL, or an absolute or climbing POSIX path.
_LOCAL = r"(?:file:|sandbox:|[A-Za-z]:[\\/]|\\\\|~/|\.\.[\\/]|/(?=[^/\s][^/]*/))"
_LOCAL_PATH = re.compile(rf"""(?:^|(?<=[\s"'=(])){_LOCAL}""", re.IGNORECASE)
_PATH_IN_PROSE = re.compile(
    r"file:/|\b[A-Za-z]:\\|\\\\\w|^~?/\S+/|(?<![\w/])/(?:Users|home|mnt|tmp|var)/"
)
_FILE_NAME = re.compile(
    r"\w\.(png|jpe?g|jfif|gif|bmp|tiff?|webp|svg|emf|wmf|heic|eps|pdf|mp[34]|m4a|mov|wav|wmv)\b"
    r"|[ )\]]\.(png|jpe?g)\b",
    re.IGNORECASE,
)
_OFFICE_CAPTION = re.compile(r"Description automatically generated|AI-generated content may be")


class Authors:
    """Numbers people in order of appearance, so that distinct commenters stay distinct."""

    def __init__(self, nesting: Nesting) -> None:
        self._nesting = nesting
        self._numbers: dict[str, int] = {}

    def name(self, real_name: str) -> str:
        stand_in = f"Author {self._number(real_name)}"
        return self._nesting.replaced("Name of a commenter or editor", real_name, stand_in)

    def initials(self, real_name: str) -> str:
        return f"A{self._number(real_name)}"

    def _number(self, real_name: str) -> int:
        return self._numbers.setdefault(real_name, len(self._numbers) + 1)


def has_local_path(text: str) -> bool:
    return bool(_LOCAL_PATH.search(text))


def is_local_path(text: str) -> bool:
    return bool(_LOCAL_PATH.match(text))


def last_segment(path: str) -> str:
    return re.split(r"[\\/]|%5[Cc]", path.rstrip("\\/"))[-1] or "file"


def names_a_file(text: str) -> bool:
    return bool(_FILE_NAME.search(text) or _PATH_IN_PROSE.search(text))


def scrub_alt_text(text: str, nesting: Nesting) -> str:
    """Keep a picture's description, without the lines that a program put there."""
    lines = text.splitlines()
    kept = [line for line in lines if not names_a_file(line) and not _OFFICE_CAPTION.match(line)]
    for line in lines:
        if line not in kept:
            nesting.removed("File name or automatic caption in alt text", line)
    return text if kept == lines else "\n".join(kept).strip()
