import pytest

from tests.config.api.world import KEY, KEY_VARIABLE, api_of, build, rolled_back


@pytest.fixture(scope="module")
def shared_world(django_db_setup, django_db_blocker, tmp_path_factory):
    with django_db_blocker.unblock(), pytest.MonkeyPatch.context() as patch, rolled_back():
        patch.setenv(KEY_VARIABLE, KEY)
        yield build(tmp_path_factory.mktemp("world"))


@pytest.fixture
def world(shared_world, db, settings):
    """Built once for a module. What a test changes in it is rolled back."""
    settings.BLINDGRADE_API_RATE = 10**8
    return shared_world


@pytest.fixture
def api(db):
    return api_of()
