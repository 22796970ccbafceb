import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from accounts.models import Occupation
from blindgrade.errors import Refusal
from blindgrade.tables.decoding import decode, unix_lines
from blindgrade.tables.formats import Format, format_of
from blindgrade.tables.json_lines import looks_like_json
from blindgrade.tables.problems import Problems, counted, quoted, some_of
from grading.studies.roster.lists.cells import Titles, without_unseen
from grading.studies.roster.lists.entries import Findings, Invitee
from grading.studies.roster.lists.headed import headed_table, read_headed
from grading.studies.roster.lists.loose import read_loose

MOST_PEOPLE = 1000
_MOST_LINES = 10 * MOST_PEOPLE
MOST_BYTES = 1024**2
_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)  # around a list copied from a chat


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
    _read_text(unix_lines(text), titles, findings, of="")
    if file is not None:
        _read_file(file, titles, findings, of=" of the file" if text.strip() else "")
    if len(findings.invitees) > MOST_PEOPLE:
        raise _too_long()
    return InviteList(list(findings.invitees.values()), findings.problems, _notes(findings))


def _read_file(file: bytes, titles: Titles, findings: Findings, *, of: str) -> None:
    format_ = format_of(io.BytesIO(file))
    if format_ in (Format.DELIMITED, Format.JSON):
        text, warnings = decode(file)
        findings.notes += warnings
        _read_text(text, titles, findings, of=of)
    elif table := headed_table(file):
        if len(table.rows) > _MOST_LINES:
            raise _too_long()
        read_headed(table, titles, findings, of)
    elif format_ is Format.WORKBOOK:
        from blindgrade.tables.workbooks import workbook_text  # noqa: PLC0415 (slow to import)

        text = workbook_text(io.BytesIO(file), most_rows=_MOST_LINES + 1)
        _read_text(text, titles, findings, of=of)
    else:
        raise Refusal("There is no email column.")


def _read_text(text: str, titles: Titles, findings: Findings, *, of: str) -> None:
    text = _FENCE.sub("", without_unseen(text))
    lines = text.split("\n")
    if text.count("@") > _MOST_LINES or sum(map(bool, lines)) > _MOST_LINES:
        raise _too_long()
    if table := headed_table(titles.shielded(text).encode(errors="replace")):
        read_headed(table, titles, findings, of)
    elif looks_like_json(text):
        raise Refusal("There is no email column. In JSON, give each person an object with one.")
    else:
        read_loose(lines, titles, findings, of)


def _too_long() -> Refusal:
    return Refusal(f"The list is too long. Invite at most {MOST_PEOPLE:,} people at once.")


def _notes(findings: Findings) -> list[str]:
    notes = list(findings.notes)
    if repeated := list(dict.fromkeys(findings.repeated)):
        notes.append(f"Listed more than once, and invited once: {some_of(repeated)}.")
    if names := [quoted(name) for name in findings.names]:
        notes.append(f"Taken as {counted(len(names), 'name')}, and not kept: {some_of(names)}.")
    if findings.rounded:
        notes.append(f"Years of experience were read as whole years: {some_of(findings.rounded)}.")
    return notes
