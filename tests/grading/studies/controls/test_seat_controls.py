"""Leases, pausing, releasing and quotas."""

from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Person
from blindgrade.errors import Refusal
from grading.models import Assignment, Seat
from grading.studies.controls.counts import seat_counts
from grading.studies.controls.pausing import pause_study, resume_study
from grading.studies.controls.quotas import set_grader_quota, set_study_quota
from grading.studies.controls.releasing import release_overdue_seats, release_seat
from grading.studies.exclusions import set_excluded
from grading.studies.opening import lock_study
from grading.workspace.drafts import Draft, save_draft
from grading.workspace.leases import Prospects, overdue_assignments, prospects_of
from tests.grading.studies.controls.running import (
    audited,
    claim,
    enrolled,
    expire,
    finish,
    hand_back,
    practise,
    reopened,
    state_of,
    study_of,
    submit,
    task_of,
)

pytestmark = pytest.mark.django_db


def prospects(enrollment):
    return prospects_of(enrollment.grader.person)


def test_a_lease_lasts_as_long_as_the_study_says(tmp_path):
    before = timezone.now()
    pair = claim(enrolled(study_of(tmp_path, "a", lease_hours=2), "x"))
    assert before <= pair.lease_expires_at - timedelta(hours=2) <= timezone.now()


def test_a_pause_gives_no_seat_and_lapses_none_but_pairs_in_hand_can_be_finished(tmp_path):
    study = study_of(tmp_path, "abc")
    x, y, z = (enrolled(study, name) for name in "xyz")
    finishing, waiting = claim(x), claim(y)
    expire(waiting)

    pause_study(study=study)
    pause_study(study=study)

    assert (claim(z), claim(y), overdue_assignments().count()) == (None, waiting, 0)
    assert prospects(z) == Prospects(0, False, is_paused=True, quota_reached=False, quota=None)
    assert submit(finishing).assignment == finishing
    assert audited("study.paused") == [{"study": study.pk}]

    resume_study(study=study)

    assert (len(finish(z)), state_of(waiting)) == (1, "active")


def test_in_a_pause_a_released_pair_comes_back_only_for_its_verdict(tmp_path):
    study = study_of(tmp_path, "a")
    pair = claim(enrolled(study, "x"))
    pause_study(study=study)
    release_seat(assignment=pair)
    assert reopened(pair).state == "lapsed"
    assert submit(pair).assignment == pair


def test_a_released_seat_keeps_its_draft_and_goes_to_the_next_grader(tmp_path):
    study = study_of(tmp_path, "a")
    stuck = claim(enrolled(study, "x"))
    save_draft(assignment=stuck, draft=Draft("B", "Half done"))

    release_seat(assignment=stuck)

    assert claim(enrolled(study, "y")).seat == stuck.seat
    with pytest.raises(Refusal, match="gone to someone else"):
        submit(stuck)
    with pytest.raises(Refusal, match="nothing was released"):
        release_seat(assignment=stuck)
    assert reopened(stuck).draft_critique == "Half done"
    assert Seat.objects.get().state == "taken"
    assert audited("seat.released") == [
        {"study": study.pk, "grader": stuck.grader_id, "assignment": stuck.pk}
    ]


def test_only_overdue_seats_are_released_together_and_a_late_submit_counts(tmp_path):
    study = study_of(tmp_path, "ab")
    late, busy = (claim(enrolled(study, name)) for name in "xy")
    expire(late)
    assert release_overdue_seats(study=study) == 1
    assert (state_of(late), state_of(busy)) == ("lapsed", "active")
    assert submit(late).assignment == late


def test_a_released_pair_returns_to_its_grader_last_and_as_a_repeat(tmp_path):
    x = enrolled(study_of(tmp_path, "a", systems=("one", "two")), "x")
    released = claim(x)
    release_seat(assignment=released)
    assert prospects(x).available == 2
    other, returned = finish(x)
    assert (returned, other.exposure, returned.exposure) == (released, 2, 2)


def test_a_strict_study_does_not_take_back_a_pair_whose_task_was_seen_since(tmp_path):
    x = enrolled(study_of(tmp_path, "a", strict=True), "x")
    pair = claim(x)
    release_seat(assignment=pair)
    elsewhere = enrolled(study_of(tmp_path, "a", name="other"), "x")
    assert [one.seat.study for one in finish(x)] == [elsewhere.study]
    with pytest.raises(Refusal, match="no longer open to you"):
        submit(pair)


@pytest.mark.parametrize(("strict", "seen"), [(False, [("b", 1), ("a", 2)]), (True, [("b", 1)])])
def test_a_task_met_in_practice_has_been_seen(tmp_path, strict, seen):
    x = enrolled(study_of(tmp_path, "ab", strict=strict), "x")
    Seat.objects.filter(comparison__version__task__external_id="a").update(priority=-1)
    practise(x, "a")
    assert [(task_of(one).external_id, one.exposure) for one in finish(x)] == seen


def test_a_graders_own_quota_comes_before_the_studys_and_exits_use_none_of_it(tmp_path):
    study = study_of(tmp_path, "abcdef", quota=1)
    x, y, z = (enrolled(study, name) for name in "xyz")
    set_grader_quota(enrollment=y, quota=2)
    set_grader_quota(enrollment=z, quota=0)
    hand_back(claim(x), "not-my-field")

    assert prospects(y).available == 2
    assert [len(finish(one)) for one in (x, y, z)] == [1, 2, 0]
    assert prospects(y) == Prospects(0, False, False, quota_reached=True, quota=2, quota_used=2)

    set_study_quota(study=study, quota=None)

    assert (claim(y), claim(z), bool(claim(x))) == (None, None, True)
    assert audited("study.quota-set") == [{"study": study.pk, "quota": None, "was": 1}]


def test_lowering_a_quota_lets_the_pair_in_hand_be_finished(tmp_path):
    x = enrolled(study_of(tmp_path, "ab"), "x")
    pair = claim(x)
    set_grader_quota(enrollment=x, quota=0)
    assert finish(x) == [pair]


def test_a_lapsed_pair_does_not_come_back_past_the_quota(tmp_path):
    x = enrolled(study_of(tmp_path, "ab", quota=1), "x")
    first = claim(x)
    release_seat(assignment=first)
    second = claim(x)
    with pytest.raises(Refusal, match="as many pairs as you were asked"):
        submit(first)
    hand_back(second, "wont-open")
    assert submit(first).assignment == first


def test_a_withdrawn_pair_uses_no_quota_and_does_not_come_back_past_it(tmp_path):
    study = study_of(tmp_path, "ab", quota=1)
    x = enrolled(study, "x")
    first = claim(x)
    packet = first.comparison.candidates.first().packet
    set_excluded(study=study, packet=packet, excluded=True)
    assert len(finish(x)) == 1
    set_excluded(study=study, packet=packet, excluded=False)
    assert (claim(x), reopened(first).state) == (None, "lapsed")


def test_a_grader_with_several_studies_goes_on_in_those_that_have_room(tmp_path):
    paused = study_of(tmp_path, "a", name="paused")
    limited = study_of(tmp_path, "bc", name="limited", quota=1)
    free = study_of(tmp_path, "de", name="free")
    x, *_ = (enrolled(study, "x") for study in (paused, limited, free))
    pause_study(study=paused)
    assert prospects(x) == Prospects(3, False, is_paused=True, quota_reached=False, quota=None)
    assert [one.seat.study for one in finish(x)] == [limited, free, free]


def test_a_deactivated_persons_seat_is_free_at_once(tmp_path):
    study = study_of(tmp_path, "a")
    x, y = enrolled(study, "x"), enrolled(study, "y")
    pair = claim(x)
    Person.objects.filter(pk=x.grader.person_id).update(is_active=False)
    assert (seat_counts(study).free, prospects(y).available) == (1, 1)
    assert claim(y).seat == pair.seat
    assert (claim(x), state_of(pair)) == (None, "lapsed")


def test_handing_back_a_lapsed_pair_leaves_its_seat_to_the_new_holder(tmp_path):
    study = study_of(tmp_path, "a")
    late = claim(enrolled(study, "x"))
    expire(late)
    claim(enrolled(study, "y"))
    with pytest.raises(Refusal, match="2,001 characters"):
        hand_back(late, "recognized", "x" * 2_001)
    hand_back(late, "recognized", " My\x00 colleague\r\nwrote it ")
    assert Assignment.objects.get(pk=late.pk).exit_details == "My colleague\nwrote it"
    assert Seat.objects.get().state == "taken"


def test_after_the_lock_no_seat_is_given_or_given_back_and_no_control_acts(tmp_path):
    study = study_of(tmp_path, "abc")
    x, y = enrolled(study, "x"), enrolled(study, "y")
    released, held = claim(x), claim(y)
    release_seat(assignment=released)
    lock_study(study=study)

    assert (claim(x), reopened(released, to_submit=True).state) == (None, "lapsed")
    for control in (
        lambda: pause_study(study=study),
        lambda: resume_study(study=study),
        lambda: release_seat(assignment=held),
        lambda: release_overdue_seats(study=study),
        lambda: set_study_quota(study=study, quota=1),
        lambda: set_grader_quota(enrollment=x, quota=1),
    ):
        with pytest.raises(Refusal, match="is locked"):
            control()
    with pytest.raises(Refusal, match="no need to hand the pair back"):
        hand_back(held, "wont-open")
