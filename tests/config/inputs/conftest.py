import pytest

from tests.config.api.world import rolled_back
from tests.config.inputs.awkward import build


@pytest.fixture(scope="module")
def shared_world(django_db_setup, django_db_blocker, tmp_path_factory):
    with django_db_blocker.unblock(), rolled_back():
        yield build(tmp_path_factory.mktemp("awkward"))


@pytest.fixture
def world(shared_world, db):
    return shared_world
