"""Which stage a task is in: after approvals, after a return, and when the stages change."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blindgrade.errors import Refusal
from tasks.models import Conflict, Task
from tasks.sources.authoring.contributors import remove_contributor
from tasks.sources.authoring.drafting import revise
from tasks.sources.reviewing import deciding, moving
from tasks.sources.reviewing.handing_in import recall
from tasks.sources.reviewing.holds import take
from tasks.sources.reviewing.models import Review
from tasks.sources.reviewing.procedures import set_rules
from tasks.sources.reviewing.rules import can_be_spared
from tasks.sources.reviewing.stages import add_stage, change_stage, remove_stage, stages_of
from tests.cast import LAWYERS, NURSES
from tests.reviewing import (
    EXPERT,
    FINAL,
    GENERALIST,
    answers,
    case,
    hand_in_again,
    offered,
    review,
    rubric,
    where,
)


def test_the_last_of_three_approvals_publishes_and_bars_all_four_from_grading(team):
    draft, seen = team.handed_in(), []
    for person in (team.generalist, team.expert, team.final):
        seen.append((where(draft), Task.objects.count()))
        review(draft, person)

    assert seen == [(GENERALIST, 0), (EXPERT, 0), (FINAL, 0)]
    assert where(draft) == "approved"
    barred = {one.person for one in Conflict.objects.filter(task=draft.task)}
    assert barred == {team.author, team.generalist, team.expert, team.final}


def test_an_approval_that_cannot_publish_is_not_recorded(team, monkeypatch):
    draft = team.handed_in()
    review(draft, team.generalist)
    review(draft, team.expert)
    hold = take(draft=draft, person=team.final)
    monkeypatch.setattr(moving, "publish", lambda **_: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        deciding.send_review(hold=hold, values=answers())

    assert (where(draft), Review.objects.count(), case(draft).hold) == (FINAL, 2, hold)


def test_a_changed_task_goes_to_who_returned_it_and_then_to_each_who_approved_the_old_one(team):
    draft = team.handed_in()
    review(draft, team.generalist)
    review(draft, team.expert)
    for hours in ("4", "5"):
        review(draft, team.final, "returned")
        assert where(draft) == "returned"
        hand_in_again(draft, hours=hours)

    path = []
    while now := case(draft):
        path.append((now.stage.name, now.hold.person))
        review(draft, now.hold.person)

    assert path == [(FINAL, team.final), (GENERALIST, team.generalist), (EXPERT, team.expert)]
    assert draft.task.versions.get().expert_hours == 5


def test_any_published_part_voids_an_approval_but_a_title_or_a_reply_does_not(team):
    changes = [
        {"prompt": "Another request."},
        {"short_prompt": "Short."},
        {"sector": "Care"},
        {"deliverable_text": "Other work."},
        {"hours": "9"},
        {"rubric": rubric((1, "Lists each medicine"), (-3, "Gives a wrong dose"))},
        {"references": {"Chart.txt": b"A chart."}},
        {"work": {"Plan.txt": b"A plan."}},
        {"title": "Another title", "difficulty": "5", "reply": "I disagree."},
    ]
    draft, after = team.handed_in(), []
    review(draft, team.generalist)
    for change in changes:
        review(draft, team.expert, "returned")
        hand_in_again(draft, **change)
        after.append(team.stage(GENERALIST).pk in case(draft).stages_to_pass)
        # So that the next change is the only one since the generalist's approval.
        Review.objects.create(
            round=case(draft).round,
            stage=team.stage(GENERALIST),
            reviewer=team.generalist,
            is_by_expert=False,
            **answers(),
        )

    assert after == [True] * 8 + [False]


def test_a_revision_of_an_approved_task_passes_every_stage_again_even_if_unchanged(team):
    draft = team.approved()
    revise(draft=draft)

    assert len(case(hand_in_again(draft)).stages_to_pass) == 3


def test_a_rejection_is_final_unless_an_administrator_gives_the_task_back(team):
    draft = team.handed_in()
    review(draft, team.generalist, "rejected")
    with pytest.raises(Refusal, match="not accepted"):
        hand_in_again(draft)
    with pytest.raises(Refusal, match="Tell the author why"):
        recall(draft=draft, comment=" ", actor=None)

    recall(draft=draft, comment="It was rejected by mistake.", actor=None)

    assert where(hand_in_again(draft)) == GENERALIST


def test_nobody_is_offered_their_own_task_a_second_stage_or_another_occupations(team):
    lawyer, second = team.add("lawyer", LAWYERS), team.add("second", NURSES)
    draft = team.handed_in()
    assert offered(team.author) == []
    review(draft, second)

    everyone = (team.author, second, lawyer, team.generalist, team.expert)
    assert [one for one in everyone if offered(one)] == [team.expert]
    for person in everyone[:-1]:
        with pytest.raises(Refusal, match="not in your queue"):
            take(draft=draft, person=person)


def test_a_set_can_let_one_person_pass_every_stage_but_never_the_author(team):
    set_rules(set_id=team.id, allows_several_stages=True, actor=None)
    draft = team.handed_in()
    for _ in range(3):
        assert offered(team.author) == []
        review(draft, team.expert)

    assert where(draft) == "approved"


def test_the_only_expert_is_not_used_up_as_the_generalist(team):
    draft = team.handed_in()
    assert offered(team.expert) == []

    team.add("second", NURSES)
    assert offered(team.expert) == [draft.pk]


@given(st.lists(st.sets(st.integers(0, 3)), min_size=1, max_size=4))
def test_sparing_someone_never_strands_a_stage_that_could_have_been_staffed(candidates):
    def most(groups):
        picks = product(*([None, *group] for group in groups))
        return max(len(set(pick) - {None}) for pick in picks)

    now, *later = candidates
    spared = {one for one in now if can_be_spared(one, now, later)}

    best = most(candidates)
    assert spared == {one for one in now if 1 + most([g - {one} for g in later]) == best}
    assert bool(spared) == bool(now)


def test_a_stage_that_names_its_reviewers_stays_closed_when_they_leave(team):
    stage = change_stage(stage=team.stage(GENERALIST), reviewers=[team.final.pk], actor=None)
    draft = team.handed_in()
    assert (offered(team.generalist), offered(team.final)) == ([], [draft.pk])

    remove_contributor(task_set=team.task_set, person=team.final)
    change_stage(stage=stage, name="First look", reviewers=[team.final.pk], actor=None)

    assert offered(team.generalist) == []
    assert "name them in the stage" in case(draft).why_stuck


def test_a_new_stage_is_passed_by_tasks_in_review_and_not_by_approved_ones(team):
    done, waiting, held = team.approved(), team.handed_in(), team.handed_in()
    review(waiting, team.generalist)
    hold = take(draft=held, person=team.generalist)

    add_stage(set_id=team.id, name="Legal", position=1, actor=None)
    assert [where(one) for one in (done, waiting, held)] == ["approved", "Legal", GENERALIST]

    deciding.send_review(hold=hold, values=answers())
    review(waiting, team.add("counsel"))
    assert [where(one) for one in (waiting, held)] == [EXPERT, "Legal"]


def test_renaming_and_reordering_keep_approvals_and_the_name_on_old_reviews(team):
    draft = team.handed_in()
    sent = review(draft, team.generalist)

    change_stage(stage=team.stage(GENERALIST), name="Last look", position=3, actor=None)
    change_stage(stage=team.stage(FINAL), position=1, actor=None)

    assert [(one.position, one.name) for one in stages_of(team.id)] == [
        (1, FINAL),
        (2, EXPERT),
        (3, "Last look"),
    ]
    assert (where(draft), len(case(draft).stages_to_pass)) == (FINAL, 2)
    assert Review.objects.get(pk=sent.pk).stage_name == GENERALIST


def test_a_holder_who_may_no_longer_review_in_the_stage_cannot_send(team):
    draft = team.handed_in()
    hold = take(draft=draft, person=team.generalist)

    change_stage(stage=team.stage(GENERALIST), needs_expert=True, actor=None)

    with pytest.raises(Refusal, match="may no longer review"):
        deciding.send_review(hold=hold, values=answers())
    assert offered(team.expert) == [draft.pk]


def test_removing_a_stage_approves_only_what_lacked_nothing_else_and_was_announced(team):
    nearly, early = team.handed_in(), team.handed_in()
    review(nearly, team.generalist)
    review(nearly, team.expert)
    hold = take(draft=nearly, person=team.final)
    with pytest.raises(Refusal, match="would approve 1 task, not the 0"):
        remove_stage(stage=team.stage(FINAL), expected=0, actor=None)

    assert remove_stage(stage=team.stage(FINAL), expected=1, actor=None) == 1
    assert remove_stage(stage=team.stage(GENERALIST), actor=None) == 0

    assert (where(nearly), where(early)) == ("approved", EXPERT)
    with pytest.raises(Refusal, match="moved on without this review"):
        deciding.send_review(hold=hold, values=answers())
    with pytest.raises(Refusal, match="at least one stage"):
        remove_stage(stage=team.stage(EXPERT), actor=None)


def test_a_stage_needs_a_name_of_its_own_a_place_and_people_of_the_set(team):
    for options, cause in (
        ({"name": " generalist "}, "already has a stage"),
        ({"name": " "}, "Give the stage a name"),
        ({"name": "New", "position": 5}, "from 1 to 4"),
        ({"name": "New", "reviewers": [10**6]}, "not in this set"),
    ):
        with pytest.raises(Refusal, match=cause):
            add_stage(set_id=team.id, actor=None, **options)

    assert len(stages_of(team.id)) == 3
