"""Fills the date and time codes of a number format. Results are by the index of their token."""

import re
from datetime import date, timedelta
from functools import lru_cache

_DATE_TOKEN = re.compile(r"y+|m+|d+|h+|s+|am/pm|a/p|\[(?:h+|m+|s+)\]", re.IGNORECASE)
# Not from `calendar`, whose names follow the server's locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Saturday", "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
_YEAR_10000 = 2_958_466
_DAYS_1900_TO_1904 = 1462


@lru_cache(maxsize=1024)
def is_date_token(token: str) -> bool:
    return bool(_DATE_TOKEN.fullmatch(token))


def format_date(serial: float, tokens: list[str], *, date1904: bool) -> dict[int, str] | None:
    """None for a number that is no date."""
    offset = _DAYS_1900_TO_1904 * date1904
    if not 0 <= serial < _YEAR_10000 - offset:
        return None
    point = tokens.index(".") if "." in tokens else len(tokens)
    decimals = [at for at, token in enumerate(tokens) if token == "0" and at > point][:3]
    total, fraction = divmod(int(serial * 86_400 * 10 ** len(decimals) + 0.5), 10 ** len(decimals))
    days = min(total // 86_400 + offset, _YEAR_10000 - 1)
    year, month, day = _calendar_day(days)
    elapsed = {"h": total // 3600, "m": total // 60, "s": total}
    clock = {"h": elapsed["h"] % 24, "m": elapsed["m"] % 60, "s": total % 60}
    codes = [(at, token.lower()) for at, token in enumerate(tokens) if is_date_token(token)]
    afternoon = clock["h"] >= 12
    if any("/" in code for _, code in codes):
        clock["h"] = clock["h"] % 12 or 12

    letters = ["", *(code.lstrip("[")[0] for _, code in codes), ""]
    filled = dict(zip(decimals, str(fraction).zfill(len(decimals)), strict=False))
    for index, (at, code) in enumerate(codes):
        is_minutes = code in ("m", "mm") and (letters[index] == "h" or letters[index + 2] == "s")
        if "/" in code:
            filled[at] = (code.upper() if code == "am/pm" else tokens[at]).split("/")[afternoon]
        elif code[0] == "[":
            filled[at] = str(elapsed[code[1]]).zfill(len(code) - 2)
        elif code[0] in "hs" or is_minutes:
            filled[at] = str(clock[code[0]]).zfill(min(2, len(code)))
        elif code[0] == "y":
            filled[at] = str(year) if len(code) > 2 else str(year)[2:]
        elif len(code) <= 2:
            filled[at] = str(month if code[0] == "m" else day).zfill(len(code))
        else:
            name = _MONTHS[month - 1] if code[0] == "m" else _WEEKDAYS[days % 7]
            filled[at] = name[:3] if len(code) == 3 else name[0] if code == "mmmmm" else name
    return filled


def _calendar_day(days: int) -> tuple[int, int, int]:
    # Excel's calendar has a January 0 and a February 29 in 1900.
    if days <= 60:
        return (1900, 1, days) if days <= 31 else (1900, 2, days - 31)
    day = date(1899, 12, 30) + timedelta(days)
    return day.year, day.month, day.day
