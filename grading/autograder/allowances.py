"""Fitting a case into a request. Each candidate, and the reference files, get one allowance."""

from collections.abc import Sequence
from dataclasses import dataclass

from blindgrade.agent.configuration import ModelConfiguration
from blindgrade.agent.fencing import cut, shares_of
from blindgrade.agent.tokens import BYTES_PER_TOKEN, PICTURE_TOKENS
from grading.autograder.case import Case, Exhibit, Figure

ROOM_FOR_ALL = 360_000
"""In characters, of which a picture takes `_PICTURE`."""
LEAST_ROOM = 2_000
"""With less for each candidate, a verdict on work that had to be cut would be a guess."""
_PICTURE = PICTURE_TOKENS * BYTES_PER_TOKEN
_SHARE_OF_PICTURES = 0.4
_CHARACTERS_A_TOKEN = 2  # as in a sheet of figures
_OUR_WORDS = 2_500
_REPLY_TOKENS = 8_000


@dataclass(frozen=True)
class Allowance:
    characters: int
    pictures: int

    @classmethod
    def of(cls, room: int, *, sees_images: bool) -> "Allowance":
        pictures = int(room * _SHARE_OF_PICTURES // _PICTURE) if sees_images else 0
        return cls(room - pictures * _PICTURE, pictures)


@dataclass(frozen=True)
class Shown:
    """An exhibit within its share."""

    exhibit: Exhibit
    text: str
    characters: int
    figures: tuple[Figure, ...]

    @property
    def full_characters(self) -> int:
        return sum(len(one.text) + one.unread for one in self.exhibit.reading.sections)

    @property
    def characters_left_out(self) -> int:
        return self.full_characters - self.characters

    @property
    def pictures_left_out(self) -> int:
        return len(self.exhibit.reading.figures) - len(self.figures)

    @property
    def unperceived(self) -> str:
        reading = self.exhibit.reading
        return reading.unperceived or (
            "pictures" if reading.needs_sight and not self.figures else ""
        )


@dataclass(frozen=True)
class Showing:
    """A case as one judge gets it, in either order."""

    case: Case
    allowance: Allowance
    references: tuple[Shown, ...]
    candidates: tuple[tuple[Shown, ...], ...]

    @property
    def files(self) -> list[tuple[int | None, Shown]]:
        """Each with its candidate's position, or None for a reference file."""
        own = [(at, one) for at, side in enumerate(self.candidates) for one in side]
        return [*own, *((None, one) for one in self.references)]

    def name_of(self, position: int | None, shown: Shown) -> str:
        """As in the first order."""
        return f"{'' if position is None else self.case.labels[position]}{shown.exhibit.name}"

    @property
    def why_ungradable(self) -> str:
        """A judge that sees pictures may miss some to the allowance, as it may miss some text."""
        missed = [
            f"{one.unperceived} in {self.name_of(position, one)}"
            for position, one in self.files
            if one.exhibit.reading.unperceived or (one.unperceived and not self.allowance.pictures)
        ]
        more = f", and {len(missed) - 3} more" if len(missed) > 3 else ""
        return f"The judge cannot perceive {'; '.join(missed[:3])}{more}." if missed else ""


def room_for(case: Case, model: ModelConfiguration) -> int:
    """For each candidate. The request and the rubric are never cut."""
    room = ROOM_FOR_ALL
    if context := model.context_tokens:
        reply = model.max_output_tokens or min(context // 4, _REPLY_TOKENS)
        whole = [case.request, case.instructions, *(item.text for item in case.rubric)]
        room = min(
            room, (context - reply) * _CHARACTERS_A_TOKEN - sum(map(len, whole)) - _OUR_WORDS
        )
    return max(room // (len(case.candidates) + bool(case.references)), LEAST_ROOM)


def showing_of(case: Case, room: int, *, sees_images: bool) -> Showing:
    allowance = Allowance.of(room, sees_images=sees_images)
    candidates = tuple(_fit(side, allowance) for side in case.candidates)
    return Showing(case, allowance, _fit(case.references, allowance), candidates)


def _fit(exhibits: Sequence[Exhibit], allowance: Allowance) -> tuple[Shown, ...]:
    readings = [exhibit.reading for exhibit in exhibits]
    lengths = [sum(len(section.text) for section in one.sections) for one in readings]
    shares = shares_of(lengths, allowance.characters)
    return tuple(
        Shown(exhibit, _text(exhibit, share), share, exhibit.reading.figures[:count])
        for exhibit, share, count in zip(
            exhibits, shares, _counts(exhibits, allowance), strict=True
        )
    )


def _text(exhibit: Exhibit, share: int) -> str:
    sections = exhibit.reading.sections
    shares = shares_of([len(section.text) for section in sections], share)
    return "\n\n".join(
        cut(section.text, most, already=section.unread)
        for section, most in zip(sections, shares, strict=True)
    )


def _counts(exhibits: Sequence[Exhibit], allowance: Allowance) -> list[int]:
    """Every file's first picture comes before any second, and wordless files go first."""
    wanted = sorted(
        (number, not exhibit.reading.needs_sight, index)
        for index, exhibit in enumerate(exhibits)
        for number in range(min(len(exhibit.reading.figures), allowance.pictures))
    )
    given = [index for _, _, index in wanted[: allowance.pictures]]
    return [given.count(index) for index in range(len(exhibits))]
