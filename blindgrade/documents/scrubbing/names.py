"""Neutral stand-ins for the names of people, folders and files."""

import re
from collections.abc import Collection

from blindgrade.documents.scrubbing.nesting import Nesting

NEUTRAL_TIME = "2000-01-01T00:00:00Z"

# A drive, a network share, a file URL, or an absolute or climbing POSIX path.
_LOCAL = r"(?:file:|sandbox:|[A-Za-z]:[\\/]|\\\\|~/|\.\.[\\/]|/(?=[^/\s][^/]*/))"
_LOCAL_PATH = re.compile(rf"""(?:^|(?<=[\s"'=(])){_LOCAL}""", re.IGNORECASE)
_PATH_IN_PROSE = re.compile(
    r"file:/|\b[A-Za-z]:\\|\\\\\w|^~?/\S+/|(?<![\w/])/(?:Users|home|mnt|tmp|var)/"
)
_EXTENSIONS = "png|jpe?g|jfif|gif|bmp|tiff?|webp|svg|emf|wmf|heic|eps|pdf|mp[34]|m4a|mov|wav|wmv"
_FILE_NAME = re.compile(rf"\w\.({_EXTENSIONS})\b|[ )\]]\.(png|jpe?g)\b", re.IGNORECASE)
_ENDS_AS_A_FILE = re.compile(
    rf".+\.(?:{_EXTENSIONS}|pict|avif|ico)(?:[?@]\S*)?|(?:https?|cid):\S+/\S*\.(?:png|jpe?g)\S*",
    re.IGNORECASE,
)
# What a sentence that ends in a file's name has, and a name with spaces has not.
_PROSE = re.compile(
    r"""[:;?!%]\s|["“”<>|*]|[a-z]{3}\.\s|\([^)]*$"""
    r"|\b(?:see|source[sd]?|according to|based on)\s|\bfrom(?:\s\S+){1,3}$"
    r"|\b(?:in|as|at|to|on|of|per|via|using|is|file|named|called)\s\S+$",
    re.IGNORECASE,
)
_WORDS_AFTER_A_PATH = re.compile(r"^\s|\.[A-Za-z]\w{1,4}[,.;:]?\s+[^\s(-]")
_CLASSIC_MAC_PATH = re.compile(r"[^:]+(?::[^:\s][^:]*){2,}\.\w{3,4}")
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


def is_path(line: str) -> bool:
    """Whether a path on a machine is all that the line holds."""
    line = line.strip().strip('"')
    end = line.rpartition("\\" if "\\" in line else "/")[2]
    return is_local_path(line) and not _WORDS_AFTER_A_PATH.search(end)


def is_file_name(line: str) -> bool:
    """Whether a file's name or path is all that the line holds. A mention is part of the work."""
    # Word 2010 adds this label each time that it converts a picture.
    line = re.sub(r"^(?:Description: )+", "", line.strip()).strip('"')
    if is_path(line) or _CLASSIC_MAC_PATH.fullmatch(line):
        return True
    is_prose = " " in line and (_PROSE.search(line) or has_local_path(line))
    return bool(_ENDS_AS_A_FILE.fullmatch(line)) and not is_prose


def scrub_link_label(label: str, nesting: Nesting) -> str:
    """Programs fill a link's tooltip or display text with its address."""
    if not is_path(label):
        return label
    return nesting.replaced("Path of a linked file", label, last_segment(label.strip().strip('"')))


def signature_of(note: str, names: Collection[str]) -> str:
    """The name with which a spreadsheet program began a note, if it did."""
    line = re.split(r"[\r\n]|_x000[AaDd]_", note, maxsplit=1)[0]
    candidates = (line, line.rstrip(), line.rstrip(" :："), re.split("[:：]", line)[0].rstrip())
    return next((name for name in candidates if name in names), "")


def scrub_alt_text(text: str, nesting: Nesting) -> str:
    """Keep a picture's description, without the lines that a program put there."""
    lines = text.splitlines()
    kept = [line for line in lines if not is_file_name(line) and not _OFFICE_CAPTION.match(line)]
    for line in lines:
        if line not in kept:
            nesting.removed("File name or automatic caption in alt text", line)
    return text if kept == lines else "\n".join(kept).strip()
