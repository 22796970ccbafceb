"""Pages by id. With no offset and no total, the last page costs what the first does."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

from config.api.fields import LARGEST_ID, Shape, Text, Whole

USUAL_LIMIT, LARGEST_LIMIT = 100, 1000
Row = TypeVar("Row")


class Paging(Shape):
    after = Whole(min_value=0, max_value=LARGEST_ID, default=0, help_text="Only higher ids.")
    limit = Whole(min_value=1, max_value=LARGEST_LIMIT, default=USUAL_LIMIT)


@dataclass(frozen=True)
class Page(Generic[Row]):
    results: Sequence[Row]
    next: str | None

    def described(self, describe: Callable[[Sequence[Row]], Iterable[Any]]) -> "Page[Any]":
        """`describe` takes all the rows at once, so that it can make one query for all."""
        return Page(list(describe(self.results)), self.next)


@cache
def page_of(shape: type[Shape]) -> type[Shape]:
    following = Text(allow_null=True, help_text="The path of the next page. Null on the last.")
    fields = {"results": shape(many=True), "next": following}
    return type(f"{shape.__name__}Page", (Shape,), fields)
