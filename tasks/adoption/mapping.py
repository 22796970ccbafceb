"""From a chat to O*NET's tasks."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from django.conf import settings

from blindgrade.embedding.cache import cached_vectors
from blindgrade.embedding.encoder import Encoder
from blindgrade.embedding.matching import Matcher, described
from blindgrade.errors import Refusal
from tasks.occupations.models import OnetOccupation, OnetTask

Shares = dict[int, float]
"""One chat's weight, by the place of each of its tasks in the catalogue. Empty if none fits."""


@dataclass(frozen=True)
class Catalogue:
    ids: Sequence[int]
    codes: Sequence[str]
    statements: Sequence[str]
    titles: Mapping[str, str]
    about: Mapping[str, str]
    """Each occupation's title and description, by its code."""

    @classmethod
    def current(cls) -> Self:
        tasks = OnetTask.objects.filter(is_current=True).order_by("number")
        if not (rows := list(tasks.values_list("pk", "occupation__code", "statement"))):
            raise Refusal(
                "There are no O*NET tasks to map chats to. Import O*NET’s text files and BLS’s "
                "wage workbook first, with `blindgrade import occupations FOLDER`."
            )
        ids, codes, statements = zip(*rows, strict=True)
        owners = OnetOccupation.objects.filter(pk__in=tasks.values("occupation")).order_by("code")
        titles = {one.code: str(one) for one in owners}
        about = {one.code: described(str(one), one.description) for one in owners}
        return cls(ids, codes, statements, titles, about)

    def matcher(self, encoder: Encoder, advance: Callable[[int], object]) -> Matcher:
        embed = partial(cached_vectors, encoder, folder=vectors_folder(), advance=advance)
        return Matcher(self.statements, self.codes, self.about, embed)

    def in_words(self, place: int) -> str:
        return f"{self.titles[self.codes[place]]}: {self.statements[place]}"

    def shares(self, places: Sequence[int]) -> Shares:
        """A chat weighs 1. Its occupations get equal parts, and each splits its own equally."""
        tasks_in = Counter(self.codes[place] for place in places)
        return {at: 1 / len(tasks_in) / tasks_in[self.codes[at]] for at in places}


def vectors_folder() -> Path:
    return Path(settings.BLINDGRADE_HOME, "vectors")
