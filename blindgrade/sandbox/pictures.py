"""Asking for a picture. It is drawn inside the sandbox, so the worker never parses the file."""

import base64
import json
import shlex
from dataclasses import dataclass

from blindgrade.sandbox.collecting import plain_text
from blindgrade.sandbox.errors import SandboxError
from blindgrade.sandbox.furnishing import KIT
from blindgrade.sandbox.output import Output

LONGEST_SIDE = 1568
MOST_BYTES = 2 << 20
REPLY_BYTES = 2 * MOST_BYTES
_ENDINGS = {
    "time": "drawing it took too long",
    "memory": "drawing it needs too much memory",
    "disk": "the disk limit is reached, so delete some files first",
    "stopped": "the work was stopped",
}


@dataclass(frozen=True)
class Picture:
    png: bytes
    page: int
    pages: int


def drawing_command(path: str, page: int) -> str:
    # With -I, a stray json.py in the work folder changes nothing.
    words = ["python", "-I", f"{KIT}/picture.py", path, page, LONGEST_SIDE, MOST_BYTES]
    return shlex.join(map(str, words)) + " 2>/dev/null"


def read_picture(output: Output, path: str, page: int) -> Picture:
    try:
        reply = json.loads(output.text)
        if "png" in reply:
            return Picture(base64.b64decode(reply["png"]), page, int(reply["pages"]))
        cause = str(reply["error"])[:300]
    except (ValueError, KeyError, TypeError):
        cause = "the file is damaged or too large"
    cause = _ENDINGS.get(output.ended_by, cause)
    raise SandboxError(plain_text(f"{path} cannot be shown: {cause}."))
