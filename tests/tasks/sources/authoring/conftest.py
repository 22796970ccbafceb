import pytest

from tests import writing


@pytest.fixture
def author(db):
    return writing.author()
