"""Telling work from the rest with no language model: a linear rule on a chat's vector.

It is fitted afresh to the examples beside this file, so it suits whichever model embeds them.
"""

from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from blindgrade.embedding.cache import cached_vectors
from blindgrade.embedding.encoder import Encoder, Vectors

_RIDGE = 1.0


def labelled(lines: str) -> tuple[list[str], NDArray[np.bool_]]:
    """From lines that begin with "work" or "other"."""
    rows = [line.split(maxsplit=1) for line in lines.splitlines() if line and line[0] != "#"]
    return [text for _, text in rows], np.array([label == "work" for label, _ in rows])


def examples() -> str:
    return files(__package__).joinpath("work_examples.txt").read_text(encoding="utf-8")


class WorkFilter:
    def __init__(self, encoder: Encoder, *, cache: Path) -> None:
        texts, is_work = labelled(examples())
        vectors = cached_vectors(encoder, texts, folder=cache).astype(np.float64)
        # Ridge regression, with the boundary halfway between the two kinds.
        self._centre = (vectors[is_work].mean(axis=0) + vectors[~is_work].mean(axis=0)) / 2
        centred = vectors - self._centre
        likeness = centred @ centred.T + _RIDGE * np.eye(len(texts))
        self._direction = centred.T @ np.linalg.solve(likeness, np.where(is_work, 1.0, -1.0))

    def is_work(self, vectors: Vectors) -> list[bool]:
        return [bool(score > 0) for score in (vectors - self._centre) @ self._direction]
