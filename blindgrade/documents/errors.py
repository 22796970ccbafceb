from blindgrade.errors import Refusal


class DocumentError(Refusal):
    """A file cannot be scrubbed or previewed. The message names the cause, not the file."""


class NoScrubber(DocumentError):
    """The file may be sound, but nothing here can remove the metadata of its type."""
