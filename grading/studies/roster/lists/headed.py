"""A list whose first row names its columns."""

import io
import re
from collections.abc import Sequence

from blindgrade.errors import Refusal
from blindgrade.tables import Heading, NotThisTable, Row, Table, read_table
from blindgrade.tables.cells import as_text, is_nothing
from blindgrade.tables.problems import quoted, some_of
from blindgrade.tables.table import letters_of
from grading.studies.roster.lists.cells import Titles, addresses_in, read_years, without_unseen
from grading.studies.roster.lists.entries import Findings, Invitee

_WHOSE = "(?:work|business|personal|primary|main|contact|graders?|experts?|user|your)?"
_EMAIL = re.compile(
    rf"{_WHOSE}(?:e?mails?(?:address(?:es)?|addr|adresse|id)?\d?(?:value)?|courriel)"
)
_OCCUPATION = re.compile(rf"{_WHOSE}(?:occupation|profession)s?(?:titles?|names?)?\d*")
_ADDRESS = re.compile(r"\S@\S")
_JOB = re.compile(r"jobs?(?:titles?)?|fields?|speciali?t(?:y|ies)|expertise")
_YEARS = re.compile(
    r"(?:numberof|noof|total)?(?:years?|yrs?)?(?:of)?(?:professional|work|relevant)?"
    r"exp(?:erience)?(?:in)?(?:years|yrs|y)?"
    r"|(?:years|yrs)(?:(?:of|in)(?:the)?(?:practice|field|profession|occupation))?|yoe"
)


def headed_table(content: bytes) -> Table | None:
    """None for a list with no header. A person may have several columns of occupations."""
    try:
        table = read_table(
            io.BytesIO(content),
            columns=["email", "years"],
            aliases={"email": [_EMAIL], "years": [_YEARS]},
            keep_unknown=True,
        )
    except NotThisTable:
        return None
    # A line such as "Mail, jane@example.org" is a person.
    return None if any(_ADDRESS.search(one.text) for one in table.headings) else table


def read_headed(table: Table, titles: Titles, findings: Findings, of: str) -> None:
    for number, title in table.titles.items():
        if "@" in title:
            findings.problems.add(
                f"Line {number}{of}: An address stands above the header. Move or delete it."
            )
    _check_only_one(_named(_EMAIL, table.headings), "e-mail addresses")
    _check_only_one(_named(_YEARS, table.headings), "years of experience")
    others = [heading.text for heading in table.headings if not heading.column]
    plainly_named = _named(_OCCUPATION, table.headings)
    # Under whatever heading, a column of this set's occupations is one.
    occupations = (
        plainly_named
        or _named(_JOB, table.headings)
        or [one for one in others if any(titles.are_in(_other(row, one)) for row in table.rows)]
    )
    findings.notes += table.warnings
    if unread := [quoted(one) for one in others if one not in occupations]:
        findings.notes.append(f"Columns that were not read: {some_of(unread, most=8)}.")

    for row in table.rows:
        invitee = Invitee(f"{row.place.capitalize()}{of}", "")
        with findings.at(invitee.place):
            invitee.email = _one_address(_text(row.cells.get("email")))
        with findings.at(invitee.place):
            named = "\n".join(_other(row, one) for one in occupations)
            if unknown := titles.read(named, invitee):
                if not plainly_named:
                    findings.problems.advise(
                        f"The column {quoted(occupations[0])} was read as occupations. Delete it "
                        "if it holds something else."
                    )
                titles.refuse(unknown, findings)
        with findings.at(invitee.place):
            read_years(_text(row.cells.get("years")), invitee, findings)
        if invitee.email:
            with findings.at(invitee.place):
                findings.add(invitee)


def _one_address(cell: str) -> str:
    if is_nothing(cell):
        raise Refusal("It has no e-mail address.")
    first, *others = addresses_in(cell.strip(" \t\n;,"))
    if others:
        raise Refusal("It has more than one e-mail address. Give each person a row.")
    return first


def _other(row: Row, heading: str) -> str:
    return _text(row.unknown.get(heading))


def _text(cell: object) -> str:
    if isinstance(cell, list):
        return "\n".join(map(_text, cell))
    return without_unseen(str(cell) if isinstance(cell, bool | dict) else as_text(cell))


def _named(pattern: re.Pattern[str], headings: Sequence[Heading]) -> list[str]:
    return [one.text for one in headings if pattern.fullmatch(letters_of(one.text))]


def _check_only_one(headings: list[str], what: str) -> None:
    if len(headings) > 1:
        names = some_of([quoted(heading) for heading in headings])
        raise Refusal(f"The columns {names} each seem to hold {what}. Keep one.")
