from contextlib import ExitStack

import pytest

from blindgrade.agent import sending, tools
from tests.model_server import PROVIDERS, ModelServer


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(sending, "FIRST_WAIT_SECONDS", 0.002)
    monkeypatch.setattr(sending, "LOOK_UP_SECONDS", 0.02)
    monkeypatch.setattr(tools, "LOOK_UP_SECONDS", 0.02)


@pytest.fixture
def serve():
    """Starts a server with these replies, or with one function."""
    with ExitStack() as stack:
        yield lambda *script: stack.enter_context(
            ModelServer(script[0] if callable(script[0]) else script)
        )


@pytest.fixture(params=PROVIDERS)
def provider(request):
    return request.param
