"""A list whose first row names its columns."""

import csv
import re
from collections import Counter

from blindgrade.errors import Refusal
from blindgrade.tables import Row
from blindgrade.tables.cells import is_nothing
from blindgrade.tables.columns import Columns
from blindgrade.tables.delimited import read_delimited
from blindgrade.tables.problems import quoted, some_of
from blindgrade.tables.table import letters_of
from grading.studies.roster.lists.cells import Titles, addresses_in, read_years, unquoted
from grading.studies.roster.lists.entries import Findings, Invitee

_MOST_LINES_ABOVE = 20
_WHOSE = "(?:work|business|personal|primary|main|contact|graders?|experts?|user|your)?"
_EMAIL = re.compile(
    rf"{_WHOSE}(?:e?mails?(?:address(?:es)?|addr|adresse|id)?\d?(?:value)?|courriel)"
)
_OCCUPATION = re.compile(rf"{_WHOSE}(?:occupation|profession)s?(?:titles?|names?)?\d*")
_JOB = re.compile(r"jobs?(?:titles?)?|fields?|speciali?t(?:y|ies)|expertise")
_YEARS = re.compile(
    r"(?:numberof|noof|total)?(?:years?|yrs?)?(?:of)?(?:professional|work|relevant)?"
    r"exp(?:erience)?(?:in)?(?:years|yrs|y)?"
    r"|(?:years|yrs)(?:(?:of|in)(?:the)?(?:practice|field|profession|occupation))?|yoe"
)


def find_header(lines: list[str]) -> tuple[int, list[str]] | None:
    """The header's index among the lines, and its headings."""
    readings = [
        (index, [unquoted(cell) for cell in next(csv.reader([line], delimiter=delimiter), [])])
        for index, line in enumerate(lines[: _MOST_LINES_ABOVE + 1])
        if "@" not in line
        for delimiter in ",;\t|"
    ]
    headers = [one for one in readings if _named(_EMAIL, one[1])]
    # "E-mail, Occupation" read with tabs is one cell, and a title may be just "E-mails".
    return max(headers, key=lambda one: len(list(filter(None, one[1]))), default=None)


def read_headed(
    lines: list[str], header: tuple[int, list[str]], titles: Titles, findings: Findings, of: str
) -> None:
    index, headings = header
    for number, line in enumerate(lines[:index], 1):
        if "@" in line:
            findings.problems.add(
                f"Line {number}{of}: An address stands above the header. Move or delete it."
            )
    email = _only(_named(_EMAIL, headings), "e-mail addresses")
    years = _only(_named(_YEARS, headings), "years of experience")
    occupations = _named(_OCCUPATION, headings) or _named(_JOB, headings)
    spellings = Counter(map(letters_of, headings))
    read = [email, *occupations, *filter(None, [years])]
    others = [one for one in headings if letters_of(one) and one not in read]
    wanted = read + [one for one in others if spellings[letters_of(one)] == 1]
    table = read_delimited(titles.shielded("\n".join(lines)), Columns(wanted))
    # Under whatever heading, a column of this set's occupations is one.
    occupations = occupations or [
        one for one in others if any(titles.are_in(_cell(row, one)) for row in table.rows)
    ]
    findings.notes += table.warnings
    if unread := [quoted(one) for one in others if one not in occupations]:
        findings.notes.append(f"Columns that were not read: {some_of(unread, most=8)}.")

    for row in table.rows:
        invitee = Invitee(f"{row.place.capitalize()}{of}", "")
        with findings.at(invitee.place):
            invitee.email = _one_address(_cell(row, email))
        with findings.at(invitee.place):
            named = "\n".join(_cell(row, one) for one in occupations)
            if unknown := titles.read(named, invitee):
                if not _named(_OCCUPATION, occupations):
                    findings.problems.advise(
                        f"The column {quoted(occupations[0])} was read as occupations. Delete it "
                        "if it holds something else."
                    )
                titles.refuse(unknown, findings)
        with findings.at(invitee.place):
            read_years(_cell(row, years), invitee, findings)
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


def _cell(row: Row, heading: str) -> str:
    return str(row.cells.get(heading, ""))


def _named(pattern: re.Pattern[str], headings: list[str]) -> list[str]:
    return [heading for heading in headings if pattern.fullmatch(letters_of(heading))]


def _only(headings: list[str], what: str) -> str:
    if len(headings) > 1:
        names = some_of([quoted(heading) for heading in headings])
        raise Refusal(f"The columns {names} each seem to hold {what}. Keep one.")
    return headings[0] if headings else ""
