"""From a chat's vector to O*NET's tasks."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from django.conf import settings

from blindgrade.embedding.cache import cached_vectors
from blindgrade.embedding.encoder import Encoder, Vectors
from blindgrade.embedding.nearest import NEAREST, highest
from blindgrade.errors import Refusal
from tasks.occupations.models import OnetTask

Shares = dict[int, float]
"""One chat's weight, by the id of each of its tasks."""


@dataclass(frozen=True)
class Catalogue:
    ids: Sequence[int]
    codes: Sequence[str]
    statements: Sequence[str]

    @classmethod
    def current(cls) -> Self:
        tasks = OnetTask.objects.filter(is_current=True).order_by("number")
        if not (rows := list(tasks.values_list("pk", "occupation__code", "statement"))):
            raise Refusal(
                "There are no O*NET tasks to map chats to. Import O*NET’s text files and BLS’s "
                "wage workbook first, with `blindgrade import occupations FOLDER`."
            )
        return cls(*zip(*rows, strict=True))

    def shares(self, places: Sequence[int]) -> Shares:
        """A chat weighs 1. Its occupations get equal parts, and each splits its own equally."""
        tasks_in = Counter(self.codes[place] for place in places)
        return {self.ids[at]: 1 / len(tasks_in) / tasks_in[self.codes[at]] for at in places}


class Mapper:
    def __init__(
        self, catalogue: Catalogue, encoder: Encoder, advance: Callable[[int], object]
    ) -> None:
        self._catalogue = catalogue
        self._vectors = cached_vectors(
            encoder, catalogue.statements, folder=vectors_folder(), advance=advance
        )

    def shares_of(self, vectors: Vectors, *, lines: Sequence[int]) -> list[Shares]:
        nearest = highest(vectors @ self._vectors.T, NEAREST, turns=lines)
        return [self._catalogue.shares(places) for places in nearest]


def vectors_folder() -> Path:
    return Path(settings.BLINDGRADE_HOME, "vectors")
