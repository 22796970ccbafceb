"""Days before March 1900, which is where an empty cell or a month's number lands.

Excel's day 0 is "0 January 1900", and its day 60 is 29 February. LibreOffice's day 0 is
30 December 1899. From day 61 on they agree.
"""

import re

from blindgrade.documents.spreadsheetml.formulas import functions_in
from blindgrade.documents.spreadsheetml.syntax import Node, parse_formula, quoted, unquoted

# Arithmetic, since IF is slow over a whole column. A negative day has no root, and so gives #NUM!.
_CORRECTIONS = {
    "YEAR": "+({0}<2)",
    "MONTH": "-11*({0}<2)+({0}>=32)*({0}<33)",
    "DAY": "+({0}<61)-31*({0}<2)-31*({0}>=32)*({0}<33)",
}
_IF_NEGATIVE = "+(-({0}<0))^0.5"
# How many of the first arguments are days.
_CALENDAR_FUNCTIONS = {"EDATE": 1, "EOMONTH": 1, "WEEKNUM": 1, "ISOWEEKNUM": 1}
_CALENDAR_FUNCTIONS |= {"DATEDIF": 2, "DAYS360": 2, "YEARFRAC": 2}
_LITERAL = r'"[^"]*"|\\.|\[[^\]]*\]|AM/PM|General'

FUNCTIONS = {*_CORRECTIONS, *_CALENDAR_FUNCTIONS, "TEXT", "DATE"}


def with_excels_calendar(formula: str) -> str:
    """The formula with each correction that needs no knowledge of the cells."""

    def corrected(node: Node) -> str:
        texts = [corrected(argument) for argument in node.arguments]
        return on_excels_calendar(node, texts) or node.with_arguments(texts)

    tree = parse_formula(formula) if FUNCTIONS & functions_in(formula) else None
    return corrected(tree) if tree else formula


def on_excels_calendar(node: Node, texts: list[str]) -> str | None:
    """The call, with `texts` as its arguments, if it needs a correction."""
    if not texts or node.arguments[0].kind in ("TODAY", "NOW"):
        return None
    day, call = f"({texts[0]})", node.with_arguments(texts)
    if node.kind in _CORRECTIONS:
        return f"({call}{(_CORRECTIONS[node.kind] + _IF_NEGATIVE).format(day)})"
    if node.kind == "TEXT" and len(texts) == 2:
        code = unquoted(node.arguments[1]) or ""
        if _shows_a_date(code):
            early = f"TEXT({day}+({day}<1)+({day}<60),{_with_days_spelled_out(code, day)})"
            return f"IF({day}<61,IF({day}<0,#VALUE!,{early}),{call})"
    return None


def calendar_risk(node: Node, texts: list[str]) -> str | None:
    """A formula that is not zero where the call meets a day that has no correction."""
    if node.kind == "DATE" and len(texts) == 3 and all(texts):
        # Excel reads the year 24 as 1924, and LibreOffice as 2024.
        return f"(({texts[0]})<1900)+({node.with_arguments(texts)}<61)"
    days = filter(None, texts[: _CALENDAR_FUNCTIONS.get(node.kind, 0)])
    return "+".join(f"(({day})<61)" for day in days) or None


def _shows_a_date(code: str) -> bool:
    letters = re.sub(_LITERAL, "", code, flags=re.IGNORECASE).lower()
    is_time = re.search("[hs]", letters) or re.search(r"(?i)\[[hms]+\]", code)
    return bool(re.search("y|d|mmm", letters) or ("m" in letters and not is_time))


def _with_days_spelled_out(code: str, day: str) -> str:
    """A formula for the format, in which the day and the weekday are fixed text."""
    pieces, end = [], 0
    for match in re.finditer(f"{_LITERAL}|(d+)", code, re.IGNORECASE):
        if letters := match[1]:
            number = f"INT({day})-31*({day}>=32)"
            shown = f'{day},"{letters}"' if letters[2:] else f'{number},"{"0" * len(letters)}"'
            pieces += [quoted(code[end : match.start()] + '"'), f"TEXT({shown})", quoted('"')]
            end = match.end()
    return "&".join([*pieces, quoted(code[end:])])
