"""Python's own settings, for every process that Blindgrade starts."""

import atexit
import gc
import os


def tune() -> None:
    # Imports and results make objects by the million, and nearly no cycles.
    gc.set_threshold(20_000)
    # At exit Python would walk them all once more.
    atexit.register(gc.freeze)
    # Our matrices are small, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
