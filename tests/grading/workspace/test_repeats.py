"""A verdict is from a first look only if the grader had not met its task again by then."""

import pytest

from grading.models import Seat
from tests import cast
from tests.cast import assignment_at, grade, next_pair
from tests.grading.studies.controls.running import study_of
from tests.grading.workspace.grading_forms import form_at

pytestmark = pytest.mark.django_db


@pytest.fixture
def client(tmp_path):
    return cast.grader(study_of(tmp_path, "a", systems=("one", "two")))


def exposure_after_correcting(client, url, **changes):
    client.post(f"{url}correct/")
    assert client.post(url, form_at(client, url) | changes).url == "/grade/"
    return assignment_at(url).exposure


def test_a_verdict_that_is_changed_after_meeting_the_task_again_is_a_repeat(client):
    url = next_pair(client)
    grade(client, url, "A")
    assert exposure_after_correcting(client, url, verdict="B") == 1

    next_pair(client)

    assert exposure_after_correcting(client, url, critique="Better spelled.") == 1
    assert exposure_after_correcting(client, url, verdict="A") == 2


def test_a_withdrawn_pair_that_returns_after_its_task_was_met_again_is_a_repeat(client):
    url = next_pair(client)
    seat = Seat.objects.filter(pk=assignment_at(url).seat_id)
    seat.update(is_withdrawn=True)
    grade(client, next_pair(client))
    seat.update(is_withdrawn=False)

    assert next_pair(client) == url
    assert grade(client, url).url == "/grade/"
    assert assignment_at(url).exposure == 2
