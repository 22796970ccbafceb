"""The synthetic installations that are measured, and their texts."""

import random
from dataclasses import dataclass

SEATS_EACH = 3
OPEN, PAST = "just-opened", "nine-tenths"  # the studies
NOTHING_LEFT = "Nothing is left in the occupation"
_WORDS = (
    "the of and a to in for with budget patient contract schedule review quarterly estimate "
    "client policy summary risk supplier audit forecast staff report invoice clause dosage"
)


@dataclass(frozen=True)
class Shape:
    tasks: int
    systems: int
    """Each is compared with the expert on every task."""
    graders: int
    occupations: int = 44
    files: str = "notes"
    """What each deliverable is: "text", a small file of "notes", or the given "document"."""
    rubric_items: int = 0
    has_past: bool = False
    """There is a second study of the same tasks, nine-tenths filled."""
    in_hand: int = 0

    @property
    def seats(self) -> int:
        return self.tasks * self.systems * SEATS_EACH


SHAPES = {
    "peer": Shape(tasks=1000, systems=1, graders=3, files="text"),
    "crowd": Shape(tasks=220, systems=9, graders=500, files="document", rubric_items=40),
    "small": Shape(tasks=37, systems=9, graders=30, occupations=4, has_past=True, in_hand=10),
    # Nine-tenths of its seats make a million judgments.
    "large": Shape(tasks=41_200, systems=9, graders=10_000, has_past=True, in_hand=500),
}


def _prose(seed: str, characters: int) -> str:
    draw, words = random.Random(seed), _WORDS.split()

    def sentence() -> str:
        return " ".join(draw.choices(words, k=draw.randint(8, 20))).capitalize() + "."

    text = ""
    while len(text) < characters:
        text += f"{sentence()} {sentence()}\n\n- {sentence()}\n- {sentence()}\n\n"
    return text


REQUEST = _prose("request", 2000)
ANSWERS = (_prose("expert", 2000), _prose("model", 2000))
CRITIQUE = _prose("critique", 500)[:500]
