"""What changed in a text, word by word."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

# A rubric item's points are one word, or 5 replaced by 1 would read as [+51].
_WORD = re.compile(r"\s+|\[[-+][\d.]{1,20}\]|\w+(?:[.,'’]\w+)*|.", re.DOTALL)
_SENTENCE = re.compile(r".*?(?:[.!?] +|\n+)|.+", re.DOTALL)
# Matching slows with length and with repeats. Beyond these, a passage is replaced whole.
_LONGEST, _MOST_EQUAL_PAIRS = 3000, 50_000
_CONTEXT = 160

Kind = Literal["same", "removed", "added", "skipped"]


class Piece(NamedTuple):
    kind: Kind
    text: str


def word_diff(old: str, new: str) -> list[Piece]:
    """The pieces that are not added spell `old`, and those that are not removed spell `new`."""
    pieces: list[Piece] = []
    for before, after in _aligned(_SENTENCE.findall(old), _SENTENCE.findall(new)):
        runs = [(before, after)]
        if before != after:
            runs = _joined(list(_aligned(_WORD.findall(before), _WORD.findall(after))))
        for was, now in runs:
            if was != now:
                pieces += [Piece("removed", was), Piece("added", now)]
            elif pieces and pieces[-1].kind == "same":
                pieces[-1] = Piece("same", pieces[-1].text + was)
            else:
                pieces.append(Piece("same", was))
    return [piece for piece in pieces if piece.text]


def abridged(pieces: Sequence[Piece]) -> list[Piece]:
    """With only the words near a change."""
    kept = []
    for at, piece in enumerate(pieces):
        if piece.kind != "same" or len(piece.text) <= 3 * _CONTEXT:
            kept.append(piece)
            continue
        head = piece.text[:_CONTEXT].rpartition(" ")[0] if at else ""
        tail = piece.text[-_CONTEXT:].partition(" ")[2] if at < len(pieces) - 1 else ""
        kept += [Piece("same", head), Piece("skipped", " […] "), Piece("same", tail)]
    return [piece for piece in kept if piece.text]


def _aligned(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    start = _in_common(old, new)
    yield "".join(old[:start]), "".join(new[:start])
    old, new = old[start:], new[start:]
    end = _in_common(old[::-1], new[::-1])
    ending = "".join(old[len(old) - end :])
    old, new = old[: len(old) - end], new[: len(new) - end]
    counts = Counter(one for one in new if not one.isspace())
    if max(len(old), len(new)) > _LONGEST or sum(counts[one] for one in old) > _MOST_EQUAL_PAIRS:
        yield "".join(old), "".join(new)
    else:
        for _, a, b, c, d in SequenceMatcher(str.isspace, old, new, False).get_opcodes():
            yield "".join(old[a:b]), "".join(new[c:d])
    yield ending, ending


def _in_common(old: list[str], new: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _joined(runs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Changes with only a space between them read better as one."""
    joined: list[tuple[str, str]] = []
    for was, now in runs:
        if was != now and len(joined) > 1 and joined[-1] == (" ", " "):
            joined.pop()
            earlier = joined.pop()
            was, now = f"{earlier[0]} {was}", f"{earlier[1]} {now}"
        if was or now:
            joined.append((was, now))
    return joined
