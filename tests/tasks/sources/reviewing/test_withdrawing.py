"""An approved task that is withdrawn, or revised while someone grades it."""

import pytest

from blindgrade.errors import Refusal
from config.operations.verifying import faults
from grading.studies.drafting import create_study
from grading.studies.opening import open_study
from grading.studies.planning import plan_study
from tasks.sources.authoring.drafting import drop_changes, revise
from tasks.sources.exporting import export_set
from tasks.sources.importing import ImportRefused, import_tasks, save_deliverable
from tasks.sources.reviewing.board import tallies_of
from tasks.sources.reviewing.holds import hand_back, take
from tasks.sources.reviewing.withdrawing import withdraw
from tests import cast
from tests.reviewing import GENERALIST, hand_in_again, offered, review, where


def study_of(team, draft):
    which = {"task_set": team.task_set, "task_id": draft.external_id}
    save_deliverable(**which, system_name="model", text="Rest.")
    study = open_study(study=create_study(name="Open", task_set=team.task_set))
    cast.run_jobs()
    return study


def exported(task_set, path):
    path.write_bytes(b"".join(export_set(task_set=task_set).zip_chunks()))
    return path


def test_a_withdrawn_task_is_out_of_everything_until_every_stage_approves_it_again(team, tmp_path):
    draft, other = team.approved(), team.approved(prompt="Other.", deliverable_text="Other.")
    study, later = study_of(team, draft), create_study(name="Later", task_set=team.task_set)
    before = exported(team.task_set, tmp_path / "before.zip")
    copy = import_tasks(path=before, set_name="Copy").task_set
    revise(draft=draft)
    hand_in_again(draft, deliverable_text="Still names the patient.")
    admin, url = cast.administrator(), f"/sets/{team.id}/review/{draft.pk}/"
    assert "from the open study “Open”" in cast.words(admin.get(url))

    admin.post(url, {"withdraw": "1", "comment": "It names a patient.", "from_open_studies": "on"})

    for task_set in (team.task_set, copy):
        assert [row["task_id"] for row in export_set(task_set=task_set).rows] == [other.external_id]
    assert plan_study(later).comparisons == []
    assert cast.next_pair(cast.grader(study, "outsider")) is None
    assert (where(draft), tallies_of(team.task_set)[0].approved) == ("returned", 1)
    told = cast.words(cast.signed_in(team.author).get(draft.get_absolute_url()))
    assert "withdrawn It names a patient." in told
    with pytest.raises(ImportRefused, match="was withdrawn"):
        import_tasks(path=before, set_name="Another")
    with pytest.raises(Refusal, match="no changes to drop"):
        drop_changes(draft=draft)
    with pytest.raises(Refusal, match="Only a task that is in the set"):
        withdraw(draft=draft, comment="Again.", actor=None)

    assert where(hand_in_again(draft, deliverable_text="Mended.")) == GENERALIST
    for person in (team.generalist, team.expert, team.final):
        review(draft, person)

    with pytest.raises(ImportRefused, match="cannot be changed"):
        import_tasks(path=before, set_name="Copy")
    import_tasks(path=exported(team.task_set, tmp_path / "after.zip"), set_name="Copy")
    for task_set in (team.task_set, copy):
        texts = [row["deliverable_text"] for row in export_set(task_set=task_set).rows]
        assert texts == ["Mended.", "Other."]
    assert list(faults()) == []


def test_nobody_takes_a_revision_of_the_task_that_they_are_grading(team):
    study = study_of(team, draft := team.approved())
    reviewer = team.add("both")
    grader = cast.grader(study, "both")
    pair = grader.post("/grade/next/").url
    revise(draft=draft)
    hand_in_again(draft, hours="9")
    review(draft, team.generalist)
    review(draft, team.expert)
    hand_back(hold=take(draft=draft, person=team.final))

    assert offered(reviewer) == []
    with pytest.raises(Refusal, match="You are grading this task"):
        take(draft=draft, person=reviewer)

    grader.post(pair, {"verdict": "A", "critique": "A is fuller, and gives the doses."})
    assert offered(reviewer) == [draft.pk]
