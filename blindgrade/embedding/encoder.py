"""Text to unit vectors, with a sentence-transformers model in ONNX form."""

import math
import os
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from blindgrade.embedding.model_files import ModelFiles
from blindgrade.errors import Refusal

Vectors = NDArray[np.float32]

WINDOW_TOKENS = 256
"""What the default model's authors give as its longest input."""
MOST_WINDOWS = 4
_TOKENS_A_BATCH = 1024


class Encoder:
    """A long text is cut into equal windows, and its vector is the mean of theirs."""

    def __init__(self, files: ModelFiles, *, threads: int = 0) -> None:
        """With no `threads`, it uses every core."""
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import, and on by default
        import onnxruntime  # noqa: PLC0415
        from tokenizers import Tokenizer  # noqa: PLC0415

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        self.name = files.name
        try:
            self.digest = files.digest()
            tokenizer = Tokenizer.from_file(files.tokenizer)
            tokenizer.padding = tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(
                files.weights, options, providers=["CPUExecutionProvider"]
            )
            framed, bare = self._tokenizer.encode("a").ids, self._tokens("a")
            start = framed.index(bare[0])
            self._before, self._after = framed[:start], framed[start + len(bare) :]
            self._width = self._run([framed]).shape[1]
        except Exception as error:  # onnxruntime's errors have no narrower base
            raise Refusal(
                f"“{files.name}” cannot be run as an embedding model: {str(error)[:300]} "
                "Download it again, or choose another."
            ) from None

    def encode(self, texts: Sequence[str], *, most_windows: int = MOST_WINDOWS) -> Vectors:
        """A row for each text. It does not depend on the other texts."""
        windows = [
            (row, window)
            for row, text in enumerate(texts)
            for window in self._windows(text, most_windows)
        ]
        windows.sort(key=lambda one: -len(one[1]))  # so that a batch needs little padding
        sums = np.zeros((len(texts), self._width), np.float32)
        start = 0
        while start < len(windows):
            batch = windows[start : start + max(_TOKENS_A_BATCH // len(windows[start][1]), 1)]
            np.add.at(sums, [row for row, _ in batch], self._run([ids for _, ids in batch]))
            start += len(batch)
        return unit(sums)

    def _tokens(self, text: str) -> list[int]:
        whole = text.encode(errors="ignore").decode()  # JSON can hold half of a surrogate pair
        encoding = self._tokenizer.encode(
            whole, add_special_tokens=False, encode_special_tokens=True
        )
        return encoding.ids

    def _windows(self, text: str, most: int) -> Iterator[list[int]]:
        room = WINDOW_TOKENS - len(self._before) - len(self._after)
        tokens = self._tokens(text)[: room * most]
        count = math.ceil(len(tokens) / room) or 1
        for number in range(count):
            part = tokens[number * len(tokens) // count : (number + 1) * len(tokens) // count]
            yield [*self._before, *part, *self._after] or [0]

    def _run(self, windows: list[list[int]]) -> Vectors:
        """The first window is the longest."""
        ids = np.zeros((len(windows), len(windows[0])), np.int64)
        mask = np.zeros_like(ids)
        for row, window in enumerate(windows):
            ids[row, : len(window)], mask[row, : len(window)] = window, 1
        known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        inputs = {one.name: known[one.name] for one in self._session.get_inputs()}
        tokens = self._session.run(None, inputs)[0]
        return unit(np.einsum("btd,bt->bd", tokens, mask.astype(np.float32)))


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
