"""What reviews and exports need of studies. Those are a layer above, so they connect here."""

from collections.abc import Collection, Iterable
from typing import Protocol

from accounts.models import Person


class Studies(Protocol):
    def tasks_in_hand(self, person: Person) -> set[str]:
        """The identities of the tasks on which a new conflict would void work of theirs."""

    def open_on(self, identities: Iterable[str]) -> list[str]:
        """The names of the open studies that compare work on any of those tasks."""

    def exclude(self, version_ids: Collection[int], actor: Person | None) -> None:
        """Take their comparisons out of every open study."""


_connected: list[Studies] = []


def connect(studies: Studies) -> None:
    _connected[:] = [studies]


def studies() -> Studies:
    return _connected[0]
