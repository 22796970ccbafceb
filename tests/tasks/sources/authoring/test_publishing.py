import pytest

from blindgrade.errors import Refusal
from config.operations.deleting.deleting import delete
from config.operations.verifying import faults
from grading.studies.controls.conflicts import declare_conflict, lift_conflict
from grading.studies.drafting import create_study
from grading.studies.opening import open_study
from tasks.models import Conflict, Preparation, Task, TaskVersion
from tasks.occupations.models import OnetOccupation, OnetTask, Tie
from tasks.sources.authoring.drafting import drop_changes, revise
from tasks.sources.authoring.models import Draft
from tasks.sources.authoring.publishing import publish
from tasks.sources.authoring.revisions import freeze
from tasks.sources.authoring.sightings import record_sighting
from tasks.sources.exporting import export_set
from tasks.sources.importing import ImportRefused, import_tasks, save_deliverable, save_task
from tasks.sources.models import Origin
from tests import cast, writing

FILES = {"references": {"Ward  list & notes.txt": b"Beds."}, "work": {"Handover.TXT": b"Done."}}


def study_of(task_set):
    for task in task_set.tasks.all():
        save_deliverable(task_set=task_set, task_id=task.external_id, system_name="m", text="Hi.")
    study = open_study(study=create_study(name=f"Of {task_set}", task_set=task_set))
    cast.run_jobs()
    return study


def exported(task_set, path):
    path.write_bytes(b"".join(export_set(task_set=task_set, actor=None).zip_chunks()))
    return path


def revised(draft, changes):
    revise(draft=draft)
    return writing.approve(writing.typed(draft, changes))


def test_an_approved_revision_becomes_a_task_with_its_work_cost_and_ties(author):
    nurses = OnetOccupation.objects.create(code="29-1141.00", title=cast.NURSES)
    OnetTask.objects.create(number=7, occupation=nurses, statement="Record vital signs.")
    draft = writing.complete_draft(author, {"ties": "7", "note-short": "Hand over."}, **FILES)
    revision = freeze(draft=draft)
    assert not Task.objects.exists()

    version = publish(revision=revision, actor=None)

    assert publish(revision=revision, actor=None) == version == TaskVersion.objects.get()
    assert (version.prompt, version.short_prompt) == (writing.COMPLETE["critique"], "Hand over.")
    assert (version.expert_hours, version.expert_cost) == (2.5, 112.5)  # at $45.00 an hour
    assert list(version.rubric_items.values_list("score", flat=True)) == [2, -5]
    assert version.reference_files.get().name == "Ward  list & notes.txt"
    origin = Origin.objects.get()
    assert (origin.author, origin.file_names) == (author.person, ["Handover.TXT"])
    assert Tie.objects.get().onet_task.number == 7
    assert "Record vital signs." in cast.words(author.get(draft.get_absolute_url()))


def test_an_occupation_with_no_known_wage_gives_no_cost(author):
    draft = writing.complete_draft(author, {"occupation": "Dragon tamers"})

    assert writing.approve(draft).expert_cost is None


def test_only_the_revision_in_review_is_published_and_never_by_its_author(author):
    draft = writing.complete_draft(author)
    first = freeze(draft=draft)
    with pytest.raises(Refusal, match="their own task"):
        publish(revision=first, actor=author.person)
    Draft.objects.update(state=Draft.State.RETURNED)
    with pytest.raises(Refusal, match="in review"):
        publish(revision=first, actor=None)
    freeze(draft=draft)
    with pytest.raises(Refusal, match="in review"):
        publish(revision=first, actor=None)


def test_nobody_who_saw_a_task_grades_it_and_the_study_reuses_the_authors_previews(author):
    draft = writing.complete_draft(author, **FILES)
    before, after = (writing.author(name=name).person for name in ("before", "after"))
    record_sighting(person=before, draft=draft)
    task = writing.approve(draft).task
    study = study_of(author.task_set)
    declare_conflict(study=study, person=after, task=task)
    record_sighting(person=after, draft=draft)

    offered = {
        name: bool(cast.next_pair(cast.grader(study, name)))
        for name in ("author", "before", "after", "stranger")
    }

    assert offered == {"author": False, "before": False, "after": False, "stranger": True}
    assert Preparation.objects.count() == 2
    assert list(faults()) == []
    with pytest.raises(Refusal, match="cannot be lifted"):
        lift_conflict(study=study, person=after, task=task)


def test_whoever_saw_the_same_work_in_another_draft_never_grades_it(author):
    def seen(name, state, changes=None, work=None):
        own = {"critique": name, "note-deliverable": name, "occupation": cast.LAWYERS}
        draft = writing.complete_draft(author, own | (changes or {}), work=work)
        freeze(draft=draft)
        Draft.objects.filter(pk=draft.pk).update(state=state)
        record_sighting(person=writing.author(name=name).person, draft=draft)
        return draft

    nurses = {"occupation": cast.NURSES}
    rejected = seen("rejected", "rejected", nurses)
    seen("same-file", "in-review", work={"Renamed.txt": b"Done."})
    seen("same-request", "in-review", {"critique": writing.COMPLETE["critique"]})
    seen("still-in-review", "in-review", nurses)
    seen("other-occupation", "rejected")
    task = writing.approve(writing.complete_draft(author, **FILES)).task
    record_sighting(person=writing.author(name="late").person, draft=rejected)
    seen("written-later", "rejected", nurses)

    barred = {one.person.email.partition("@")[0] for one in Conflict.objects.filter(task=task)}
    assert barred == {"author", "rejected", "same-file", "same-request", "late"}


def test_the_approved_version_stands_until_a_revision_is_approved(author):
    first = writing.approve(draft := writing.complete_draft(author, **FILES))
    revise(draft=draft)
    writing.typed(draft, {"critique": "Second thoughts."})
    draft.files.all().delete()
    returned = freeze(draft=draft)
    Draft.objects.update(state=Draft.State.RETURNED)
    drop_changes(draft=draft)
    with pytest.raises(Refusal, match="in review"):
        publish(revision=returned, actor=None)
    assert "Second thoughts." not in cast.words(author.get(draft.get_absolute_url()))
    draft.refresh_from_db()
    assert (draft.state, draft.prompt, draft.files.count()) == ("approved", first.prompt, 2)

    assert revised(draft, {"note-deliverable": "Better work."}) == first
    assert Origin.current().get().deliverable.text == "Better work."

    revise(draft=draft)
    pending = freeze(draft=writing.typed(draft, {"critique": "Third thoughts."}))
    assert list(author.task_set.current_versions()) == [first]
    second = publish(revision=pending, actor=None)
    assert (second.task, second.number, second.deliverables.count()) == (first.task, 2, 1)


def test_no_edit_and_no_import_changes_an_approved_task(author, tmp_path):
    awkward = {"note-short": "N/A", "note-item-a": "[+1] none\n=2", "sector": " Cafe\u0301s  -"}
    task_set, draft = author.task_set, writing.complete_draft(author, awkward, **FILES)
    writing.approve(draft)
    older = exported(task_set, tmp_path / "older.zip")
    in_copy = {"task_set": import_tasks(path=older, set_name="Copy").task_set}
    in_copy["task_id"] = draft.external_id
    revised(draft, {"critique": "The second request.", "note-deliverable": "Newer."})
    table = tmp_path / "edited.csv"
    table.write_text(f"task_id,prompt\n{draft.external_id},Unreviewed.\n")
    which = {"task_set": task_set, "task_id": draft.external_id}
    unapproved = {"task_set": task_set, "task_id": writing.complete_draft(author).external_id}

    for change in (
        lambda: save_task(**unapproved, fields={"prompt": "Unreviewed."}),
        lambda: save_task(**which, fields={"prompt": "Unreviewed."}),
        lambda: save_deliverable(**which, system_name="Expert", text="Unreviewed.", replace=True),
        lambda: import_tasks(path=table, set_name=task_set.name, dry_run=True),
        lambda: import_tasks(path=table, set_name="Another"),
        lambda: import_tasks(path=older, set_name=task_set.name),
        lambda: save_deliverable(**in_copy, system_name="expert", text="Newer.", replace=True),
    ):
        with pytest.raises(ImportRefused, match="Its author can revise it"):
            change()

    with pytest.raises(ImportRefused, match="has one “expert” deliverable"):
        save_deliverable(**which, system_name="expert", sample=2, text="Unreviewed.")

    save_task(**which, fields={}, metadata={"batch": "1"})
    same = import_tasks(path=exported(task_set, tmp_path / "now.zip"), set_name=task_set.name)
    assert (same.tasks_unchanged, same.deliverables_unchanged) == (1, 1)
    assert (TaskVersion.objects.count(), Origin.objects.count()) == (3, 3)


def test_conflicts_hold_in_a_copy_of_a_revised_task_even_once_the_original_is_deleted(
    author, tmp_path
):
    writing.approve(draft := writing.complete_draft(author, {"score-a": "0.25"}, **FILES))
    early, late = (writing.author(name=name).person for name in ("early", "late"))
    record_sighting(person=early, draft=draft)
    revised(draft, {"critique": "Quite another request."})

    path = exported(author.task_set, tmp_path / "set.zip")
    copy = import_tasks(path=path, set_name="Copy").task_set
    record_sighting(person=late, draft=draft)
    with pytest.raises(ImportRefused):
        save_task(task_set=copy, task_id=draft.external_id, fields={"prompt": "Unreviewed."})
    delete(subject=author.task_set, typed_name=author.task_set.name, actor=None)

    assert not Draft.objects.exists()
    assert copy.tasks.get().identity == draft.task.identity
    barred = {one.person for one in Conflict.objects.filter(task__identity=draft.task.identity)}
    assert barred == {author.person, early, late}
    assert Origin.objects.get().author == author.person
