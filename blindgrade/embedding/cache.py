"""Vectors of public text, kept by model and text. Never pass a chat: vectors give text away."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from blindgrade.embedding.encoder import Encoder, Vectors
from blindgrade.errors import Refusal

_AT_ONCE = 256


def cached_vectors(
    encoder: Encoder,
    texts: Sequence[str],
    *,
    folder: Path,
    advance: Callable[[int], object] = lambda _: None,
) -> Vectors:
    """What is worked out is kept at once, so an interrupted run loses little."""
    path = folder / f"{encoder.digest[:32]}.sqlite3"
    keys = [hashlib.sha256(text.encode()).digest() for text in texts]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            known = dict(store.execute("SELECT key, vector FROM vectors"))
            new = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
            advance(len(texts) - len(new))
            missing = list(new)
            for start in range(0, len(missing), _AT_ONCE):
                some = missing[start : start + _AT_ONCE]
                vectors = encoder.encode([new[key] for key in some])
                rows = [(key, row.tobytes()) for key, row in zip(some, vectors, strict=True)]
                with store:
                    store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
                known.update(rows)
                advance(len(rows))
    except (sqlite3.Error, OSError) as error:
        raise Refusal(
            f"The cache {path} cannot be used: {error}. Delete it, or free some disk space."
        ) from None
    return np.stack([np.frombuffer(known[key], np.float32) for key in keys])
