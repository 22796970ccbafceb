import pytest

from tests.reviewing import Team


@pytest.fixture
def team(db):
    return Team()
