"""Fills the digit places of a number format. Results are by the index of their token."""

from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cache

_PLACES = {"0": "0", "?": "\N{FIGURE SPACE}", "#": ""}
_ROOMY = Context(prec=1000, rounding=ROUND_HALF_UP)


def format_general(value: float, width: int = 11) -> str:
    """The General format, which gives up decimals to fit `width` characters."""
    plain = f"{value or 0:.15g}"
    if len(plain) <= width and "e" not in plain:
        return plain
    sign, size = "-" * (value < 0), abs(value)
    if size >= 1e11 or (0 < size < 1e-4 and len(f"{_exact(size):f}") > 11):
        mantissa, _, exponent = f"{size:.5E}".partition("E")
        return f"{sign}{mantissa.rstrip('0').rstrip('.')}E{exponent}"
    whole, decimals = _round(_exact(size), max(0, width - len(str(int(size))) - 1))
    return f"{sign}{whole or 0}.{decimals}".rstrip("0").rstrip(".")


def format_digits(value: float, tokens: list[str]) -> dict[int, str]:
    places = [at for at, token in enumerate(tokens) if token in _PLACES]
    if not places:
        return {}
    amount = _exact(value).scaleb(2 * tokens.count("%"))
    if "/" in tokens and tokens.index("/") - 1 in places:
        return _format_fraction(amount, tokens, places)
    end = next(
        (at for at, token in enumerate(tokens) if token.upper() in ("E+", "E-")), len(tokens)
    )
    point = tokens.index(".") if "." in tokens[:end] else end
    whole_places = [at for at in places if at < point]
    decimal_places = [at for at in places if point < at < end]

    filled, grouped = {}, False
    for at, token in enumerate(tokens):
        if token == "," and (at - 1 in places or at - 1 in filled):
            filled[at] = ""
            if whole_places and at < whole_places[-1]:
                grouped = True
            else:
                amount = amount.scaleb(-3)

    if end < len(tokens):
        step = max(1, len(whole_places))
        exponent = amount.adjusted() // step * step if amount else 0
        if len(_round(amount.scaleb(-exponent), len(decimal_places))[0]) > step:
            exponent += step
        amount = amount.scaleb(-exponent)
        filled[end] = tokens[end][0] + ("-" if exponent < 0 else tokens[end][1].strip("-"))
        filled |= _fill_whole(str(abs(exponent)), tokens, [at for at in places if at > end])

    whole, decimals = _round(amount, len(decimal_places))
    filled |= _fill_whole(whole, tokens, whole_places, grouped=grouped)
    if not whole_places and point < end:
        filled[point] = f"{whole}."
    decimals = decimals.rstrip("0")
    for index, at in enumerate(decimal_places):
        filled[at] = decimals[index : index + 1] or _PLACES[tokens[at]]
    return filled


def plain_number(value: float, decimals: int, *, grouped: bool, percent: bool) -> str:
    """What `format_digits` gives for the likes of #,##0.00, only much sooner."""
    amount = _exact(value).scaleb(2) if percent else _exact(value)
    return format(amount.quantize(_step(decimals), context=_ROOMY), ",f" if grouped else "f")


@cache
def _step(decimals: int) -> Decimal:
    return Decimal(1).scaleb(-decimals)


def _exact(value: float) -> Decimal:
    # Excel keeps 15 digits, so 1.005 is a true half and rounds up.
    return Decimal(f"{value:.15g}")


def _round(amount: Decimal, decimals: int) -> tuple[str, str]:
    rounded = amount.quantize(_step(decimals), context=_ROOMY)
    whole, _, fraction = f"{rounded:f}".partition(".")
    return whole.lstrip("0"), fraction


def _fill_whole(
    digits: str, tokens: list[str], places: list[int], *, grouped: bool = False
) -> dict[int, str]:
    """From the right; the first place takes all that is left."""
    filled = dict.fromkeys(places, "")
    for power in range(max(len(digits), len(places)) if places else 0):
        at = places[max(0, len(places) - 1 - power)]
        digit = digits[-1 - power] if power < len(digits) else _PLACES[tokens[at]]
        comma = "," if grouped and power and power % 3 == 0 and digit.isdigit() else ""
        filled[at] = digit + comma + filled[at]
    return filled


def _format_fraction(amount: Decimal, tokens: list[str], places: list[int]) -> dict[int, str]:
    slash = start = end = tokens.index("/")
    while start - 1 in places:
        start -= 1
    while end + 1 < len(tokens) and (end + 1 in places or tokens[end + 1].isdecimal()):
        end += 1
    whole_places = [at for at in places if at < start]
    pattern = "".join(tokens[slash + 1 : end + 1])
    if pattern.isdecimal() and int(pattern):
        denominator = int(pattern)
    else:
        largest = max(1, 10 ** len(pattern) - 1)
        denominator = Fraction(amount).limit_denominator(largest).denominator
    numerator = int(_round(amount * denominator, 0)[0] or 0)
    whole, numerator = divmod(numerator, denominator) if whole_places else (0, numerator)
    filled = dict.fromkeys(range(start, end + 1), "")
    if numerator or not whole_places:
        filled[slash] = f"{numerator}/{denominator}"
    return filled | _fill_whole(str(whole or ("" if numerator else 0)), tokens, whole_places)
