"""Telling a full disk from a fault of the file or the model that met it."""

import errno
import os
import shutil
from pathlib import Path

from blindgrade.errors import causes_of

LEAST_FREE_BYTES = 4 << 20
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


def no_room(folder: Path | None = None) -> OSError:
    return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), folder and str(folder))


def is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < LEAST_FREE_BYTES


def met_a_full_disk(error: BaseException) -> bool:
    return any(isinstance(one, OSError) and one.errno in NO_ROOM for one in causes_of(error))
