"""What reviewing needs of studies. They are a layer above, so they connect themselves here."""

from collections.abc import Collection
from typing import Protocol

from accounts.models import Person


class Studies(Protocol):
    def tasks_in_hand(self, person: Person) -> set[str]:
        """The identities of the tasks on which a new conflict would void work of theirs."""

    def open_on(self, identity: str) -> list[str]:
        """The names of the open studies that compare work on the task."""

    def exclude(self, version_ids: Collection[int], actor: Person | None) -> None:
        """Take their comparisons out of every open study."""


_connected: list[Studies] = []


def connect(studies: Studies) -> None:
    _connected[:] = [studies]


def studies() -> Studies:
    return _connected[0]
