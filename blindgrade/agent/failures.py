"""Why there is no result. None of these is the model's doing, and none may count as its loss.

Each message is fit to show, and holds no key. The recorded events can be resumed after any of them.
"""

from typing import Literal

from blindgrade.errors import Refusal

FatalCause = Literal["missing_key", "bad_key", "quota", "unknown_model", "rejected"]


class NoResult(Exception):
    pass


class Stopped(NoResult):
    """The journal said to stop. The message is the reason that it gave."""


class FatalFailure(NoResult, Refusal):
    """Every request with this configuration would fail alike, so the batch should stop."""

    def __init__(self, cause: FatalCause, message: str) -> None:
        super().__init__(cause, message)
        self.cause = cause

    def __str__(self) -> str:
        return str(self.args[1])


class InfrastructureFailure(NoResult):
    """The retries are spent. This sample is missing, and a later try may work."""


class RequestRejected(InfrastructureFailure):
    """The server takes these settings, so something in this request alone is at fault."""


class UnreadableReply(NoResult):
    """A judge gave no reply of the shape asked for, though it was asked again."""


class RequestTooLong(NoResult):
    """One request does not fit the model's context. The agent turns this into an outcome."""


class RequestTooLarge(RequestTooLong, InfrastructureFailure):
    """The server or a proxy takes fewer bytes. A shorter request may pass, but the limit is not
    the model's."""
