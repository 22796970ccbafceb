"""The options that cap a batch's spending."""

from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from typing import Any

from blindgrade.errors import Refusal
from tasks.inference.caps import Caps
from tasks.inference.models import Batch

_CAPS: dict[str, tuple[str, str, Callable[[str], Decimal | int]]] = {
    "cost_cap": ("--cap", "USD", Decimal),
    "item_cost_cap": ("--run-cap", "USD", Decimal),
    "token_cap": ("--token-cap", "N", int),
    "item_token_cap": ("--run-token-cap", "N", int),
}


def add_cap_options(parser: ArgumentParser, *, each: str) -> None:
    for name, (flag, unit, _) in _CAPS.items():
        whose = f"each {each}" if name.startswith("item") else "the batch"
        parser.add_argument(flag, dest=name, metavar=unit, help=f"for {whose}; none lifts it")


def caps_in(options: dict[str, Any], *, unfinished: Batch | None) -> Caps:
    """A cap that is not named stays as the unfinished batch has it."""
    given: dict[str, Any] = {}
    for name, (flag, unit, read) in _CAPS.items():
        if (text := options[name]) is not None:
            try:
                given[name] = None if text == "none" else read(text.removeprefix("$"))
            except (ValueError, ArithmeticError):
                example = "2.50" if unit == "USD" else "500000"
                raise Refusal(f"{flag} takes a number such as {example}, not “{text}”.") from None
    return replace(Caps.of(unfinished) if unfinished else Caps(), **given)
