"""The start and the end of a text that is too long, around a notice."""

from typing import NamedTuple

from grading.autograder.case import Section


class Excerpt(NamedTuple):
    text: str
    kept: int
    """How many of the section's own characters it has."""


def excerpt_of(section: Section, most: int) -> Excerpt:
    text = section.text
    if len(text) <= most:
        return Excerpt(text, len(text))
    head = _to_a_break(text[: most - most // 2])
    tail = _to_a_break(text[len(text) - most // 2 :][::-1])[::-1]
    kept = len(head) + len(tail)
    amount = f"{'about ' if section.unread else ''}{len(text) - kept + section.unread:,}"
    return Excerpt(f"{head}\n[… {amount} characters left out …]\n{tail}", kept)


def _to_a_break(text: str) -> str:
    """Without its broken line, or at least its broken word: half a figure reads as a wrong one."""
    for mark in "\n ":
        if (at := text.rfind(mark)) > len(text) // 2:
            return text[:at]
    return text
