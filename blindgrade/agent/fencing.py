"""Putting other people's text in a prompt: within an allowance, and marked as data."""

import hashlib
from collections.abc import Iterable, Sequence

from blindgrade.agent.materials import FileText


def fence_mark(texts: Iterable[str]) -> str:
    """A mark that none of the texts can hold, since it is their digest. It is the same each time,
    whatever their order."""
    return hashlib.sha256("\0".join(sorted(texts)).encode(errors="replace")).hexdigest()[:16]


def fenced(label: str, text: str, mark: str) -> str:
    return f"<<<BEGIN {label} {mark}>>>\n{text}\n<<<END {label} {mark}>>>"


def cut(text: str, most: int, *, already: int = 0) -> str:
    """At most this much of the text, from its start and its end, around a notice.

    If the text has `already` lost some bytes from its middle, the notice counts those in.
    """
    if len(text) <= most:
        return text
    head, tail = text[: most - most // 2], text[len(text) - most // 2 :]
    amount = f"{'about ' if already else ''}{len(text) - most + already:,}"
    return f"{head}\n[… {amount} characters left out …]\n{tail}"


def shares_of(sizes: Sequence[int], allowance: int) -> list[int]:
    """Equal shares of the allowance. What a small size does not need goes to the larger ones."""
    shares = list(sizes)
    for served, index in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[index] = min(sizes[index], allowance // (len(sizes) - served))
        allowance -= shares[index]
    return shares


def share_out(texts: Sequence[str], allowance: int) -> list[str]:
    return list(map(cut, texts, shares_of([len(text) for text in texts], allowance)))


def files_as_text(files: Sequence[FileText], allowance: int) -> str:
    shares = share_out([file.text or "" for file in files], allowance)
    return "\n\n".join(
        f"=== {file.name} ===\n"
        + ("[This file could not be given as text.]" if file.text is None else share)
        for file, share in zip(files, shares, strict=True)
    )
