"""How a long operation says which stage it is at, and how far through."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Advance = Callable[[int], object]
"""Takes how much more is done."""

Stages = Callable[[str, int, str], AbstractContextManager[Advance]]
"""Takes a stage's name, its total, and the unit: "B" for bytes."""


def unwatched(name: str, total: int, unit: str) -> AbstractContextManager[Advance]:
    return nullcontext(lambda _: None)
