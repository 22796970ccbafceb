"""The program inside a workshop: it takes steps, one after another, until its input closes."""

import json
import os
import queue
import resource
import signal
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from blindgrade import disks
from blindgrade.documents.errors import DocumentError
from blindgrade.documents.workshop.steps import STEPS

# Python gives little memory back, so a workshop that has grown this far is replaced.
MOST_RESTING_BYTES = 1 << 30


def main(memory_bytes: int) -> NoReturn:
    # macOS has no such limit.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
    # Libraries and the programs that they start must not touch the conversation.
    incoming, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nowhere, standard)
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()

    # Input closes however the parent ends, and this thread sees it even in mid-step.
    def listen() -> None:
        for line in incoming:
            requests.put(line)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=listen, daemon=True).start()
    print("{}", file=replies, flush=True)
    while True:
        reply = _answer(**json.loads(requests.get()))
        print(json.dumps({**reply, "worn": _has_grown()}), file=replies, flush=True)


def _answer(step: str, source: str, folder: str, **arguments: Any) -> dict[str, Any]:
    try:
        return {"result": STEPS[step](Path(source), Path(folder), **arguments)}
    except Exception as error:
        if disks.met_a_full_disk(error):
            return {"no_room": True}
        refusal = error if isinstance(error, DocumentError) else _explain(error, step)
        kinds = [kind.__name__ for kind in type(refusal).__mro__]
        return {"error": str(refusal), "kinds": kinds, "trace": traceback.format_exc()}


def _explain(error: Exception, step: str) -> DocumentError:
    """Parsers fail in every way on a damaged file, and their messages may quote a path."""
    if isinstance(error, MemoryError):
        cause = "it needs more memory than a file may use"
    elif isinstance(error, OSError) and error.strerror:
        cause = error.strerror
    else:
        cause = f"it seems to be damaged ({type(error).__name__})"
    return DocumentError(f"The file could not be {step}: {cause}.")


def _has_grown() -> bool:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > MOST_RESTING_BYTES
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * resource.getpagesize() > MOST_RESTING_BYTES
