"""What a list says of its people, gathered line by line."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from accounts.models import Occupation
from blindgrade.errors import Refusal
from blindgrade.tables.problems import Problems


@dataclass
class Invitee:
    place: str
    """Such as "Line 3". For someone listed twice, the first."""
    email: str
    occupations: list[Occupation] = field(default_factory=list)
    any_occupation: bool = False
    years: int | None = None


@dataclass
class Findings:
    invitees: dict[str, Invitee] = field(default_factory=dict)
    problems: Problems = field(default_factory=Problems)
    notes: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    rounded: list[str] = field(default_factory=list)

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """A refusal inside becomes a problem of this place, and reading goes on."""
        try:
            yield
        except Refusal as refusal:
            self.problems.add(f"{place}: {refusal}")

    def add(self, invitee: Invitee) -> None:
        """Someone listed twice gets the occupations of both lines."""
        first = self.invitees.setdefault(invitee.email, invitee)
        if first is invitee:
            return
        if None not in (first.years, invitee.years) and first.years != invitee.years:
            raise Refusal(
                f"{invitee.email} has {invitee.years} years of experience here, and "
                f"{first.years} in {first.place.lower()}."
            )
        first.years = invitee.years if first.years is None else first.years
        first.occupations += [one for one in invitee.occupations if one not in first.occupations]
        first.any_occupation |= invitee.any_occupation
        self.repeated.append(invitee.email)
