"""A scripted model behind a loopback HTTP server, in each provider's wire format.

    with ModelServer([shell("echo hi > deliverable_files/a.txt"), say("Done.")]) as server:
        configuration = server.configuration()      # or server.base_url(), for the command line
        ...
        assert "rubric" not in server.requests[0].text

A script is one of:
- a list, whose replies are given in order, one to each request (the last is repeated);
- `by_turn(...)`, which goes by the number of replies in the conversation, and so serves many runs;
- any function from a `Request` to a `Reply`.
"""

from tests.model_server.script import (
    Reply,
    Request,
    answer,
    by_turn,
    call,
    error,
    say,
    shell,
)
from tests.model_server.server import PROVIDERS, ModelServer

__all__ = [
    "PROVIDERS",
    "ModelServer",
    "Reply",
    "Request",
    "answer",
    "by_turn",
    "call",
    "error",
    "say",
    "shell",
]
