import pytest

from grading.autograder.models import Sorting
from grading.studies.autograding.controls import SORTING, plan_autograding
from grading.studies.controls.excluding import exclude_grader
from grading.studies.exclusions import set_excluded
from grading.studies.roster.leaving import erase
from tasks.inference.models import Event
from tests import cast
from tests.judging import by_system, judge_at, judged, text_study
from tests.model_server import answer

pytestmark = pytest.mark.django_db


def test_a_model_sorts_each_critique_of_a_loss_once_into_the_offered_reasons(tmp_path, server):
    study, model = text_study(tmp_path, "a", "b"), judge_at(server)
    judged(study, model)  # its own critiques are not the experts'
    client = cast.grader(study)
    url = cast.next_pair(client)
    winner, loser = cast.side_of("old", client, url), cast.side_of("new", client, url)
    cast.grade(client, url, winner, f"{loser} gets the dose wrong.")
    cast.grade(client, cast.next_pair(client), "tie")
    server.requests.clear()
    server.script = [answer({loser: ["Rudeness"]}), answer({loser: ["Accuracy", "Accuracy"]})]

    judged(study, model, kind=SORTING)
    judged(study, model, kind=SORTING)

    sorting = Sorting.objects.get()
    reasons = by_system(sorting.judgment.comparison_id, sorting.reasons)
    assert reasons == {"new": ["Accuracy"], "old": []}
    assert sorting.sorter.reasons == ["Instruction following", "Accuracy", "Formatting"]
    assert sorting.judgment.reasons == []
    assert len(server.requests) == 2
    assert f"{loser} gets the dose wrong." in server.requests[0].text
    assert "Work by" not in server.requests[0].text


def test_excluded_critiques_are_not_sent_and_an_erased_grader_leaves_no_trace(tmp_path, server):
    study, model = text_study(tmp_path, "a", "b"), judge_at(server)
    kept, careless = cast.grader(study, "zqkept"), cast.grader(study, "careless")
    first, second = cast.grade_all(kept)
    cast.grade_all(careless)
    exclude_grader(enrollment=study.enrollments.get(grader__person=careless.person), reason="Rash.")
    set_excluded(study=study, packet=second.comparison.candidates.first().packet, excluded=True)
    server.script = [answer({"B": []})]

    judged(study, model, kind=SORTING)
    erase(person=kept.person, actor=None)

    assert list(Sorting.objects.values_list("judgment", "reasons")) == [
        (first.judgment.pk, [[], []])
    ]
    assert plan_autograding(study=study, systems=[model], kind=SORTING).to_do == 0
    assert not Event.objects.filter(content__icontains="zqkept").exists()
