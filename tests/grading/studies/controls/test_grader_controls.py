"""Conflicts, and excluding a grader."""

import pytest

from blindgrade.errors import Refusal
from grading.models import Judgment, Seat
from grading.studies.controls.conflicts import (
    ConflictRow,
    conflicts_in,
    declare_conflict,
    lift_conflict,
    task_named,
)
from grading.studies.controls.counts import SeatCounts, seat_counts
from grading.studies.controls.excluding import exclude_grader, include_grader
from grading.studies.controls.releasing import release_seat
from grading.studies.exclusions import set_excluded
from grading.studies.opening import lock_study, open_study
from grading.studies.overview import overview_of
from grading.workspace.leases import why_barred
from tasks.sources.models import Origin
from tests import cast
from tests.grading.studies.controls.running import (
    audited,
    claim,
    enrolled,
    finish,
    hand_back,
    practise,
    state_of,
    study_of,
    submit,
    task_of,
)

pytestmark = pytest.mark.django_db


def on_task(enrollment, task_id):
    study = enrollment.study
    return {"study": study, "person": enrollment.grader.person, "task": task_named(study, task_id)}


def exclude(enrollment):
    return exclude_grader(enrollment=enrollment, reason="Too quick")


def test_a_conflict_takes_back_the_pair_in_any_study_until_it_is_lifted(tmp_path):
    here, elsewhere = study_of(tmp_path, "a", name="here"), study_of(tmp_path, "a", name="other")
    pair = claim(enrolled(elsewhere, "x"))
    x = enrolled(here, "x")

    declare_conflict(**on_task(x, "a"))

    assert (claim(x), seat_counts(elsewhere).free) == (None, 1)
    assert why_barred(pair) == "This pair is no longer open to you. What you wrote is kept."
    with pytest.raises(Refusal, match="no longer open to you"):
        submit(pair)
    assert conflicts_in(elsewhere, x.grader.person) == [ConflictRow("a", can_be_lifted=True)]

    lift_conflict(**on_task(x, "a"))

    assert submit(pair).assignment == pair
    assert (len(audited("conflict.declared")), len(audited("conflict.lifted"))) == (1, 1)
    with pytest.raises(Refusal, match="has no conflict"):
        lift_conflict(**on_task(x, "a"))


def test_a_conflict_with_another_ground_is_never_lifted_whichever_came_first(tmp_path):
    study = study_of(tmp_path, "abc")
    x = enrolled(study, "x")
    before = claim(x)
    hand_back(before, "recognized")
    after = claim(x)
    for task_id in "abc":
        declare_conflict(**on_task(x, task_id))
    hand_back(after, "conflict")
    (third,) = set("abc") - {task_of(one).external_id for one in (before, after)}
    practise(x, third)

    assert conflicts_in(study, x.grader.person) == [ConflictRow(one, False) for one in "abc"]
    for task_id in "abc":
        with pytest.raises(Refusal, match="cannot be lifted"):
            lift_conflict(**on_task(x, task_id))


def test_an_author_is_never_given_their_task(tmp_path):
    study = cast.draft_study(tmp_path, [cast.task("a"), cast.task("b")])
    x = enrolled(study, "x")
    # Origins are never updated, and no importer names an author yet.
    written = Origin._base_manager.filter(system__name="expert", version__task__external_id="a")
    written.update(author=x.grader.person)
    open_study(study=study)
    cast.run_jobs()

    assert [task_of(one).external_id for one in finish(x)] == ["b"]
    with pytest.raises(Refusal, match="cannot be lifted"):
        lift_conflict(**on_task(x, "a"))


def test_each_excluded_judgment_is_kept_and_given_again_with_the_same_sides(tmp_path):
    study = study_of(tmp_path, "abc")
    x, y = enrolled(study, "x"), enrolled(study, "y")
    judged = [submit(claim(x)).assignment.seat for _ in range(2)]
    in_hand = claim(x)

    assert exclude(x) == 2

    assert seat_counts(study) == SeatCounts(wanted=3, filled=0, in_hand=0, excluded=2, judged=2)
    overview = overview_of(study)
    assert (overview.judgments, overview.judgments_wanted) == (0, 3)
    assert claim(x) is None
    with pytest.raises(Refusal, match="no longer open to you"):
        submit(in_hand)
    again = {one.seat.replaces: one.seat for one in finish(y)}
    assert set(again) == {*judged, None}
    for seat in judged:
        assert again[seat].comparison == seat.comparison
        assert again[seat].display_order == seat.display_order
    assert seat_counts(study) == SeatCounts(wanted=3, filled=3, in_hand=0, excluded=2, judged=5)
    assert audited("grader.excluded") == [
        {"study": study.pk, "grader": x.grader_id, "judgments": 2, "reason": "Too quick"}
    ]


def test_undoing_removes_unused_replacements_and_wastes_no_hour(tmp_path):
    study = study_of(tmp_path, "abcde")
    x = enrolled(study, "x")
    finish(x)
    exclude(x)
    done, working, released, leaving = (claim(enrolled(study, name)) for name in "pqrs")
    submit(done)
    release_seat(assignment=released)

    assert include_grader(enrollment=x) == 5

    assert Seat.objects.count() == 5 + 4
    assert seat_counts(study) == SeatCounts(wanted=8, filled=6, in_hand=2, excluded=0, judged=6)
    hand_back(leaving, "not-my-field")
    assert claim(enrolled(study, "newcomer")) is None
    submit(working)
    submit(released)
    assert seat_counts(study) == SeatCounts(wanted=8, filled=8, in_hand=0, excluded=0, judged=8)


def test_a_spare_seat_that_is_in_hand_at_the_lock_is_not_wanted(tmp_path):
    study = study_of(tmp_path, "a")
    x = enrolled(study, "x")
    finish(x)
    exclude(x)
    claim(enrolled(study, "y"))
    include_grader(enrollment=x)
    lock_study(study=study)
    assert (seat_counts(study).wanted, seat_counts(study).filled) == (1, 1)


def test_a_replacements_grader_can_be_excluded_in_turn(tmp_path):
    study = study_of(tmp_path, "a")
    x, y, z = (enrolled(study, name) for name in "xyz")
    for one in (x, y):
        finish(one)
        exclude(one)
    assert (seat_counts(study).free, Seat.objects.count()) == (1, 3)
    include_grader(enrollment=x)
    assert (claim(z), Seat.objects.count()) == (None, 2)
    exclude(x)
    assert len(finish(z)) == 1
    assert seat_counts(study) == SeatCounts(wanted=1, filled=1, in_hand=0, excluded=2, judged=3)


def test_a_replacement_in_an_excluded_comparison_waits_for_its_return(tmp_path):
    study = study_of(tmp_path, "a")
    x, y = enrolled(study, "x"), enrolled(study, "y")
    packet = finish(x)[0].comparison.candidates.first().packet
    set_excluded(study=study, packet=packet, excluded=True)
    exclude(x)
    assert (claim(y), seat_counts(study)) == (None, SeatCounts(judged=1))
    set_excluded(study=study, packet=packet, excluded=False)
    assert len(finish(y)) == 1


def test_an_exclusion_holds_in_one_study_only(tmp_path):
    here, elsewhere = study_of(tmp_path, "a", name="here"), study_of(tmp_path, "bc", name="other")
    x = enrolled(elsewhere, "x")
    submit(claim(x))
    pair = claim(x)
    exclude(enrolled(here, "x"))
    assert (state_of(pair), why_barred(pair), seat_counts(elsewhere).filled) == ("active", "", 1)


def test_an_exclusion_needs_a_reason_and_an_open_study(tmp_path):
    study = study_of(tmp_path, "a")
    x, y = enrolled(study, "x"), enrolled(study, "y")
    finish(x)
    for reason, cause in [(" \x00\n", "Give the reason"), ("x" * 1_001, "1,001 characters")]:
        with pytest.raises(Refusal, match=cause):
            exclude_grader(enrollment=x, reason=reason)
    with pytest.raises(Refusal, match="not excluded"):
        include_grader(enrollment=x)
    exclude(x)
    with pytest.raises(Refusal, match="already excluded: Too quick"):
        exclude(x)
    lock_study(study=study)
    with pytest.raises(Refusal, match="is locked"):
        include_grader(enrollment=x)
    with pytest.raises(Refusal, match="is locked"):
        exclude(y)
    assert (Judgment.objects.count(), Seat.objects.count()) == (1, 2)


def test_the_page_lists_a_conflict_by_its_request_even_outside_the_graders_field(tmp_path):
    brief = cast.task("b", cast.LAWYERS, prompt="Draft a brief.")
    study = cast.running_study(tmp_path, [cast.task("a"), brief])
    x = enrolled(study, "x", cast.NURSES)
    declare_conflict(**on_task(x, "b"))

    shown = cast.administrator().get(f"/studies/{study.pk}/progress/graders/{x.grader_id}/")

    assert "Draft a brief. Lawyers · b Lift" in cast.words(shown)
