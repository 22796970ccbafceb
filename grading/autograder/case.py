"""All that a judge may know of a comparison. Prompts are made from these, and never from rows."""

from collections.abc import Callable
from dataclasses import dataclass, field

LABELS = "ABCDEFGH"


@dataclass(frozen=True)
class Section:
    """A document, a sheet or a file in a zip. Each gets its share of an allowance."""

    text: str
    unread: int = 0
    """About how many characters its middle has lost already, for being far too long."""


@dataclass(frozen=True)
class Figure:
    """A page, a slide, a chart or a picture."""

    caption: str
    read: Callable[[], bytes] = field(compare=False, repr=False)
    is_pale: bool = False
    """It is drawn in light colours on nothing, and needs a dark ground."""


@dataclass(frozen=True)
class Reading:
    """What a file's preview shows."""

    sections: tuple[Section, ...] = ()
    figures: tuple[Figure, ...] = ()
    needs_sight: bool = False
    """Some of it exists only as pictures."""
    unperceived: str = ""
    """What it is or holds that a person can take in and no judge can, such as "audio"."""


@dataclass(frozen=True)
class Exhibit:
    number: int
    """From 1, in the packet. A deliverable's text is 0."""
    name: str
    """A reference file's own name. For a deliverable's, what follows the label: "-1.xlsx"."""
    reading: Reading


@dataclass(frozen=True)
class Criterion:
    score: float
    text: str


@dataclass(frozen=True)
class Case:
    request: str
    candidates: tuple[tuple[Exhibit, ...], ...]
    """By position."""
    references: tuple[Exhibit, ...] = ()
    occupation: str = ""
    instructions: str = ""
    rubric: tuple[Criterion, ...] = ()
    """Empty where the study hides it."""
    is_scored: bool = False

    @property
    def labels(self) -> str:
        return LABELS[: len(self.candidates)]

    @property
    def orders(self) -> tuple[list[int], list[int]]:
        """Positions are drawn at random. Between them, the two orders show each pair both ways."""
        positions = list(range(len(self.candidates)))
        return positions, positions[::-1]
