import pytest

from tasks.jobs.workers import report_alive
from tasks.models import Lane
from tests import cast
from tests.model_server import ModelServer, say


@pytest.fixture
def server():
    with ModelServer([say("The work.")]) as running:
        yield running


@pytest.fixture
def admin(db):
    return cast.administrator()


@pytest.fixture
def worker_is_up(db):
    return lambda fault="": report_alive(name="worker", lane=Lane.MODELS, why_no_sandbox=fault)
