from blindgrade.errors import Refusal

PASSWORD = "The file is protected by a password. Save a copy without one."
TRUNCATED = "The file is cut short: its end is missing. Copy or download it again."


class DocumentError(Refusal):
    """A file cannot be scrubbed or previewed. The message names the cause, not the file."""


class NoScrubber(DocumentError):
    """The file may be sound, but nothing here can remove the metadata of its type."""


class UnsafeFile(DocumentError):
    """Unpacking the file could do harm. That refuses all of it, however deep the cause lies."""
