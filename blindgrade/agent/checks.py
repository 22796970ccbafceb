"""Checks of the values that an administrator types."""

import math

from blindgrade.errors import Refusal


def check_number(
    name: str, value: object, *, least: float, most: float = math.inf, whole: bool = False
) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, int if whole else int | float)
        or not math.isfinite(value)
        or not least <= value <= most
    ):
        span = f"of at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
        raise Refusal(f"{name} must be a {'whole ' if whole else ''}number {span}, not {value!r}.")


def check_switch(name: str, value: object) -> None:
    if not isinstance(value, bool):
        raise Refusal(f"{name} must be true or false, not {value!r}.")


def check_text(name: str, value: object) -> None:
    if not isinstance(value, str):
        raise Refusal(f"{name} must be text.")
