from io import StringIO

import pytest
from django.core.management import call_command

from blindgrade.errors import Refusal
from grading.models import Study
from grading.studies.controls.counts import seat_counts
from grading.studies.controls.excluding import exclude_grader
from grading.studies.controls.sampling import read_size, set_sample
from grading.studies.expert_sample import lots_in, sample_in
from grading.studies.opening import lock_study
from tests import cast
from tests.grading.results.judging import bring_votes
from tests.grading.studies.controls.running import (
    audited,
    claim,
    enrolled,
    study_of,
    submit,
    task_of,
)
from tests.judging import text_study

pytestmark = pytest.mark.django_db


def served_tasks(study):
    seats = study.seats.filter(is_spare=False)
    return set(seats.values_list("comparison__version__task", flat=True))


def test_graders_are_kept_to_a_sample_that_cannot_be_drawn_again(tmp_path, capsys):
    study = text_study(tmp_path, *map(str, range(60)), graders_per_comparison=1)
    admin, address = cast.administrator(), f"/studies/{study.pk}/progress/sample/"
    everything, lots = served_tasks(study), lots_in(study)
    by_lot = sorted(lots, key=lots.get)
    assert by_lot != sorted(lots)
    assert lots_in(Study(pk=study.pk, seed=study.seed + 1)) != lots

    def only(task):
        study.seats.update(priority=1)
        study.seats.filter(comparison__version__task=task).update(priority=0)

    early, late = enrolled(study, "early"), enrolled(study, "late")
    only(by_lot[-1])
    in_hand = claim(early)
    said = cast.words(admin.post(address, {"size": " 40 "}, follow=True))
    assert "only a random sample of 40 of the 60 tasks" in said
    assert served_tasks(study) == sample_in(study).task_ids == set(by_lot[:40])

    # A pair in hand outside the sample is not lost, and no other is given out.
    assert task_of(in_hand).pk == by_lot[-1]
    submit(in_hand)
    only(by_lot[-2])
    assert task_of(claim(late)).pk in by_lot[:40]
    assert (seat_counts(study).wanted, seat_counts(study).filled) == (41, 1)
    exclude_grader(enrollment=early, reason="Too quick")
    assert (served_tasks(study), seat_counts(study).wanted) == (set(by_lot[:40]), 40)

    for size in ("39", "59"):
        said = cast.words(admin.post(address, {"size": size}, follow=True))
        assert f"must have from 40 to 58 tasks, not {size}." in said
    call_command("study", "sample", study.name, "all", stdout=StringIO())
    assert "Graders are given every task." in capsys.readouterr().err
    assert (served_tasks(study), seat_counts(study).wanted) == (everything, 60)
    assert set_sample(study=study, size=50).task_ids == set(by_lot[:50])
    assert set_sample(study=study, size=40).task_ids == set(by_lot[:40])
    set_sample(study=study, size=40)
    changes = [(one["was"], one["tasks"]) for one in audited("study.sample-set")]
    assert changes == [(None, 40), (40, None), (None, 50), (50, 40)]

    with pytest.raises(Refusal, match="locked"):
        set_sample(study=lock_study(study=study), size=None)


def test_a_small_study_and_an_imported_one_have_no_sample(tmp_path):
    with pytest.raises(Refusal, match=r"this study has 2 tasks\. Have the experts grade them all"):
        set_sample(study=study_of(tmp_path, "ab"), size=40)
    imported = bring_votes("votes", tmp_path, "1,x,y,tie,ann", baseline_name="y")
    with pytest.raises(Refusal, match="imported"):
        set_sample(study=imported, size=40)


@pytest.mark.parametrize("text", ["-40", "40.5", "forty", "٤٠", "9" * 30])
def test_a_size_is_a_whole_number(text):
    with pytest.raises(Refusal, match="whole number of tasks, or all"):
        read_size(text)
