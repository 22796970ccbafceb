import errno

from blindgrade.errors import Refusal

PASSWORD = "The file is protected by a password. Save a copy without one."
TRUNCATED = "The file is cut short: its end is missing. Copy or download it again."
MACHINE_ERRNOS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EMFILE, errno.ENOMEM}


class DocumentError(Refusal):
    """A file cannot be scrubbed or previewed. The message names the cause, not the file."""


class NoScrubber(DocumentError):
    """The file may be sound, but nothing here can remove the metadata of its type."""

    extension = ""
    """The file's real type, as `scrub_file` found it."""


class MachineFault(DocumentError):
    """The fault may be this machine's. Results are kept for good, so it must never be stored as
    that of a file inside another."""


class UnsafeFile(DocumentError):
    """Unpacking the file could do harm. That refuses all of it, however deep the cause lies."""
