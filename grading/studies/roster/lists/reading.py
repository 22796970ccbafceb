import re
from collections.abc import Sequence
from dataclasses import dataclass

from accounts.models import Occupation
from blindgrade.errors import Refusal
from blindgrade.tables.decoding import decode, unix_lines
from blindgrade.tables.problems import Problems, counted, quoted, some_of
from grading.studies.roster.lists.cells import Titles
from grading.studies.roster.lists.entries import Findings, Invitee
from grading.studies.roster.lists.headed import find_header, read_headed
from grading.studies.roster.lists.loose import read_loose

MOST_PEOPLE = 1000
MOST_BYTES = 1024**2
# Soft hyphens, zero-width spaces and direction marks, which come along from mail and web pages.
_UNSEEN = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)  # around a list copied from a chat
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class InviteList:
    invitees: list[Invitee]
    problems: Problems
    """Not yet raised, so that the caller can add its own and name them all at once."""
    notes: list[str]
    """What was merged, rounded or left unread."""


def read_list(
    *, text: str = "", file: bytes | None = None, occupations: Sequence[Occupation]
) -> InviteList:
    findings, titles = Findings(), Titles(occupations)
    if max(len(text), len(file or b"")) > MOST_BYTES:
        raise Refusal(
            "The list is larger than 1 MB. Keep only its addresses, occupations and years."
        )
    _read(unix_lines(text), titles, findings, of="")
    if file is not None:
        _read(_text_of(file, findings), titles, findings, of=" of the file" if text.strip() else "")
    if len(findings.invitees) > MOST_PEOPLE:
        raise Refusal(f"The list is too long. Invite at most {MOST_PEOPLE:,} people at once.")
    return InviteList(list(findings.invitees.values()), findings.problems, _notes(findings))


def _text_of(file: bytes, findings: Findings) -> str:
    if file.startswith(_WORKBOOK_MARKS):
        raise Refusal(
            "The file is not CSV. Save it as “CSV UTF-8”, or copy its cells and paste them."
        )
    text, warnings = decode(file)
    if "\0" in text or text.startswith("%PDF"):
        raise Refusal("The file is not text. Save it as “CSV UTF-8”.")
    if not text.strip():
        raise Refusal("The file is empty.")
    findings.notes += warnings
    return text


def _read(text: str, titles: Titles, findings: Findings, *, of: str) -> None:
    lines = _FENCE.sub("", _UNSEEN.sub("", text)).split("\n")
    if text.count("@") > 10 * MOST_PEOPLE or sum(map(bool, lines)) > 10 * MOST_PEOPLE:
        raise Refusal(f"The list is too long. Invite at most {MOST_PEOPLE:,} people at once.")
    if header := find_header(lines):
        read_headed(lines, header, titles, findings, of)
    else:
        read_loose(lines, titles, findings, of)


def _notes(findings: Findings) -> list[str]:
    notes = list(findings.notes)
    if repeated := list(dict.fromkeys(findings.repeated)):
        notes.append(f"Listed more than once, and invited once: {some_of(repeated)}.")
    if names := [quoted(name) for name in findings.names]:
        notes.append(f"Taken as {counted(len(names), 'name')}, and not kept: {some_of(names)}.")
    if findings.rounded:
        notes.append(f"Years of experience were read as whole years: {some_of(findings.rounded)}.")
    return notes
