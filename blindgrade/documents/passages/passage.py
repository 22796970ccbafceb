from dataclasses import dataclass


@dataclass(frozen=True)
class Passage:
    place: str
    """In an administrator's words, such as "slide 3, speaker notes"."""
    text: str
