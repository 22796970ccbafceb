from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Passage:
    place: str
    """In an administrator's words, such as "slide 3, speaker notes"."""
    text: str | None
    """None for something that may hold words and is not read. The place then says what it is."""


def within(*places: str) -> str:
    return ", ".join(place for place in places if place)


def unread(place: str, what: str) -> Passage:
    return Passage(within(place, what), None)


def quoted(words: str, longest: int = 50) -> str:
    words = " ".join(words.split())
    return f"“{words}”" if len(words) <= longest else f"“{words[:longest].rstrip()}…”"
