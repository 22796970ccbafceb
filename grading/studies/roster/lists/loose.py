"""A list with no header: addresses alone, or one person and their details on each line."""

import re
from collections.abc import Iterator

from blindgrade.errors import Refusal
from blindgrade.tables.problems import quoted
from grading.studies.roster.lists.cells import Titles, addresses_in, is_named, read_years, unquoted
from grading.studies.roster.lists.entries import Findings, Invitee

_CELL = re.compile(r'((?:"[^"]*"|[^,;\t|])+)([,;\t|]?)')
_LEAD_IN = re.compile(r"\s*(?:(?:to|cc|bcc):|[-*•]\s|sep=.$|#[^@]*$)", re.IGNORECASE)
_BROKEN_ADDRESS = re.compile(r"\w\.[a-z]{2}|[<>@]|\bat\b|^[a-z\d._'-]+$")
_NUMBER = re.compile(r"[+-]?\d")
_MOST_NAMES = 10
_HEADER_ADVICE = (
    "With no header, a line holds addresses alone, or one address followed by occupations and "
    "years. If yours has other columns, add a header such as: name, email, occupations, years."
)


def read_loose(lines: list[str], titles: Titles, findings: Findings, of: str) -> None:
    for number, line in _records(lines):
        lead_in = _LEAD_IN.match(line)
        found = _CELL.findall(line[lead_in.end() if lead_in else 0 :])
        cells = [(unquoted(cell), end) for cell, end in found if unquoted(cell)]
        place = f"Line {number}{of}"
        if sum(1 if is_named(cell) else cell.count("@") for cell, _ in cells) == 1:
            with findings.at(place):
                _read_person(cells, place, titles, findings)
        else:
            _read_addresses(cells, place, titles, findings)


def _records(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Each line with its number. A spreadsheet quotes a cell of several lines, which stay one."""
    start, record = 1, ""
    for number, line in enumerate(lines, 1):
        if record.count('"') % 2 and "@" in record and "@" not in line:
            record += f"\n{line}"
        else:
            yield start, record
            start, record = number, line
    yield start, record


def _read_addresses(
    cells: list[tuple[str, str]], place: str, titles: Titles, findings: Findings
) -> None:
    if cells and not any("@" in cell or is_named(cell) for cell, _ in cells):
        whole = ", ".join(cell for cell, _ in cells)
        findings.problems.add(f"{place}: {quoted(whole)} is not an e-mail address.")
        return
    for index, (cell, end) in enumerate(cells):
        following = cells[index + 1][0] if index + 1 < len(cells) else ""
        # Outlook writes `Doe, Jane <address>` with no quotes.
        if end == "," and is_named(following) and _is_a_name(cell, titles):
            findings.names.append(cell)
            continue
        with findings.at(place):
            if "@" not in cell and (titles.are_in(cell) or _NUMBER.match(cell)):
                raise Refusal(f"It is unclear whose {quoted(cell)} is. Give each person a line.")
            for email in addresses_in(cell):
                findings.add(Invitee(place, email))


def _read_person(
    cells: list[tuple[str, str]], place: str, titles: Titles, findings: Findings
) -> None:
    at = next(index for index, (cell, _) in enumerate(cells) if "@" in cell or is_named(cell))
    (email,) = addresses_in(cells[at][0])
    invitee = Invitee(place, email)
    names = titles.read(_joined(cells[:at]), invitee)
    if len(names) > _MOST_NAMES:
        raise Refusal("It has too many cells before the address. Add a header.")
    for name in names:
        # Before `Jane <address>`, a semicolon ends a person whom Outlook had no address for.
        if not _is_a_name(name, titles) or (is_named(cells[at][0]) and cells[at - 1][1] == ";"):
            findings.problems.advise(_HEADER_ADVICE)
            raise Refusal(f"{quoted(name)} is not an e-mail address or one of the occupations.")
    others = titles.read(_joined(cells[at + 1 :]), invitee)
    numbers = [part for part in others if re.search(r"\d", part)]
    if unknown := [part for part in others if not re.search(r"\d", part)]:
        findings.problems.advise(_HEADER_ADVICE)
        titles.refuse(unknown, findings)
    if len(numbers) > 1:
        findings.problems.advise(_HEADER_ADVICE)
        raise Refusal(f"Either {quoted(numbers[0])} or {quoted(numbers[1])} could be the years.")
    for number in numbers:
        read_years(number, invitee, findings)
    findings.names += names
    findings.add(invitee)


def _joined(cells: list[tuple[str, str]]) -> str:
    return "\t".join(cell for cell, _ in cells)


def _is_a_name(text: str, titles: Titles) -> bool:
    """Not what is left of a mistyped address or occupation, which must not be dropped."""
    return not (
        _BROKEN_ADDRESS.search(text)
        or _NUMBER.match(text)
        or titles.are_in(text)
        or titles.resemble(text)
    )
