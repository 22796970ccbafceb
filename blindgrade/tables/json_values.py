"""JSON that keeps how its numbers were spelled, and refuses a field given twice."""

import json
from typing import Self

from blindgrade.errors import Refusal
from blindgrade.tables.problems import quoted


class TypedNumber(float):
    """A number that remembers its spelling, since 1.10 and 1.1 are different ids."""

    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for name, value in pairs:
            if fields[name] != value:
                raise Refusal(f"The field {quoted(name)} is given twice.")
    return fields


# pandas writes NaN for an empty cell.
DECODER = json.JSONDecoder(
    parse_float=TypedNumber,
    parse_constant=lambda word: None if word == "NaN" else TypedNumber(word),
    object_pairs_hook=_without_repeats,
)
