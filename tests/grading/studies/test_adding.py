import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import pytest
from django.core.management import call_command
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from accounts.models import AuditEvent
from blindgrade.errors import Refusal
from config.management.study_actions import waiting
from grading.models import Assignment, Candidate, Comparison, Judgment, Seat, Study, Withheld
from grading.studies import adding
from grading.studies.adding import add_system, preview_addition
from grading.studies.blinding.choices import Choice, choose
from grading.studies.contents import contents_of
from grading.studies.joining import Queue
from grading.studies.opening import lock_study
from grading.studies.overview import overview_of
from tasks.models import Packet
from tasks.sources.importing import import_deliverables, import_tasks
from tasks.sources.models import System
from tests import cast
from tests.cast import page, task, words, work_by
from tests.gdpval_layout import write_submission, write_task_set


def study_and_newcomer(folder, ids="ab", systems=("one",), work=None, **options):
    submissions = {system: work_by(system, *ids) for system in systems}
    study = cast.running_study(folder, [*map(task, ids)], submissions, **options)
    deliver(folder, study, "new", work or work_by("new", *ids))
    return study


def deliver(folder, study, system, work, **options):
    path = write_submission(folder / f"later-{system}", work)
    import_deliverables(path=path, task_set=study.task_set, system_name=system, **options)


def entries_with(study, name="new"):
    system = System.objects.get(name=name).pk
    return [entry for entry in contents_of(study).entries if system in entry.system_ids]


def names_in(entry):
    return sorted(System.objects.filter(pk__in=entry.system_ids).values_list("name", flat=True))


def evidence():
    models = (Comparison, Candidate, Seat, Assignment, Judgment)
    return [list(model.objects.order_by("pk").values()) for model in models]


@pytest.mark.django_db
def test_adding_from_the_page_says_what_it_adds_and_changes_nothing_there_was(tmp_path):
    study = study_and_newcomer(tmp_path, work=work_by("new", "a"), graders_per_comparison=2)
    nurse, client, url = (
        cast.grader(study),
        cast.administrator(),
        f"/studies/{study.pk}/add-system/",
    )
    cast.grade(nurse, cast.next_pair(nurse))
    cast.next_pair(nurse)
    before = evidence()
    assert [one["value"] for one in page(client.get(url)).select("[name=system]")] == ["new"]
    preview = words(client.get(url, {"system": "new"}))
    assert "1 new comparison on 1 task, each of new with expert." in preview
    assert "They want 2 judgments: about 2 expert hours." in preview
    assert "new , 1 task: The system has no deliverable" in preview
    for stale in ("2", "x"):
        refused = client.post(url, {"system": "new", "comparisons": stale})
        assert "nothing was added" in words(refused)
    assert "no deliverables by" in words(client.post(url, {"system": "n\0w"}))
    assert evidence() == before

    fields = {"system": "new", "comparisons": "1"}
    assert "is added, with 1 comparison" in words(client.post(url, fields, follow=True))
    after = evidence()
    assert [rows[: len(old)] for rows, old in zip(after, before, strict=True)] == before
    assert "already in the study" in words(client.post(url, fields, follow=True))
    assert evidence() == after
    assert AuditEvent.objects.filter(action="study.system-added").count() == 1
    cast.run_jobs()
    assert len(cast.grade_all(cast.grader(study, "second"))) == 3
    assert {row["system"] for row in cast.download(study, "win-rates")} == {"one", "new"}


@pytest.mark.django_db
def test_it_meets_the_studys_own_tasks_and_packets_whatever_was_imported_since(tmp_path):
    study = cast.running_study(tmp_path, [task("a"), task("b")])
    old = {entry.version.task.external_id: entry for entry in contents_of(study).entries}
    later = [task("b", prompt="Something else"), task("c")]
    import_tasks(path=write_task_set(tmp_path / "changed", later), set_name=study.task_set.name)
    deliver(tmp_path, study, "expert", work_by("another expert", "a"), replace=True)
    deliver(tmp_path, study, "new", work_by("new", *"abc"))
    add_system(study=study, system_name="new")
    (entry,) = entries_with(study)
    assert len(entry.packet_ids & old["a"].packet_ids) == 2  # the references and the baseline
    (group,) = overview_of(study).dropouts
    assert (group.system, group.task_ids) == ("new", ["b"])
    assert "another version of the task" in group.reason


@pytest.mark.django_db
def test_it_gets_a_task_that_only_the_baseline_had_but_not_one_that_the_baseline_lacked(tmp_path):
    tasks = [task("a"), task("b"), task("c", deliverable_files={})]
    study = cast.running_study(tmp_path, tasks, {"one": work_by("one", *"ac")}, design="ranking")
    deliver(tmp_path, study, "expert", work_by("expert", "c"))
    deliver(tmp_path, study, "new", work_by("new", *"abc"))
    add_system(study=study, system_name="new")
    assert {e.version.task.external_id: names_in(e) for e in entries_with(study)} == {
        "a": ["expert", "new"],
        "b": ["expert", "new"],
    }


@pytest.mark.django_db
def test_in_all_pairs_it_meets_every_system(tmp_path):
    study = study_and_newcomer(tmp_path, "a", ("one", "two"), design="all-pairs")
    assert add_system(study=study, system_name="new") == 3
    met = sorted(map(names_in, entries_with(study)))
    assert met == [["expert", "new"], ["new", "one"], ["new", "two"]]


@pytest.mark.django_db
def test_its_rankings_have_the_size_of_the_others_the_baseline_and_no_excluded_rival(tmp_path):
    study = study_and_newcomer(tmp_path, "abcd", ("one", "two"), design="ranking")
    # The first task's, so that the three after it can make up for the forced choice.
    first = min(contents_of(study).entries, key=lambda entry: entry.version.pk)
    by_one = first.deliverable_ids[first.system_ids.index(System.objects.get(name="one").pk)]
    choose(study=study, deliverable_ids=[by_one], choice=Choice.EXCLUDE)
    add_system(study=study, system_name="new")
    entries = entries_with(study)
    assert Counter(" ".join(names_in(entry)) for entry in entries) == {
        "expert new one": 2,
        "expert new two": 2,
    }
    assert not any(by_one in entry.deliverable_ids for entry in entries)


@pytest.mark.django_db
def test_its_work_is_scanned_and_held_like_the_rest(tmp_path):
    work = [
        {"task_id": "a", "deliverable_text": "As an AI, I cannot sign."},
        {"task_id": "b", "deliverable_files": {"b.docx": b"PK\x03\x04 cut short"}},
    ]
    study = study_and_newcomer(tmp_path, work=work, hold_flagged=True)
    add_system(study=study, system_name="new")
    assert Withheld.objects.count() == 2
    cast.run_jobs()
    overview = overview_of(study)
    assert [row.task_id for row in overview.blinding.select(view="flagged")] == ["a"]
    assert [file.name for file in overview.preparing.held] == ["b.docx"]
    assert len(cast.grade_all(cast.grader(study))) == 2


@pytest.mark.django_db
def test_it_is_refused_when_it_would_be_a_tell_or_too_late(tmp_path, monkeypatch):
    study = study_and_newcomer(tmp_path, "a")
    packets = Packet.objects.count()
    with monkeypatch.context() as patched:
        patched.setattr(adding, "PIPELINE_VERSION", adding.PIPELINE_VERSION + 1)
        with pytest.raises(Refusal, match="prepared by another version of Blindgrade"):
            add_system(study=study, system_name="new")
    lock_study(study=study)
    with pytest.raises(Refusal, match="is locked, so no system can be added"):
        add_system(study=study, system_name="new")  # with the row as it was before the lock
    assert Packet.objects.count() == packets
    assert "is locked" in words(cast.administrator().get(f"/studies/{study.pk}/add-system/"))


@pytest.mark.django_db
def test_its_seats_are_mixed_in_and_the_preview_warns_when_they_cannot_be(tmp_path):
    study = study_and_newcomer(tmp_path, [str(number) for number in range(10)], ("one", "two"))
    Study.objects.update(seed=3)
    study.refresh_from_db()
    queue = list(study.seats.order_by("priority").values_list("pk", flat=True))

    def warns_after(done):
        study.seats.update(state="free")
        study.seats.filter(pk__in=queue[:done]).update(state="filled")
        warnings = preview_addition(study=study, system_name="new").warnings
        return any("too little else is left" in warning for warning in warnings)

    assert [warns_after(done) for done in (60, 55, 20)] == [True, True, False]
    add_system(study=study, system_name="new")
    is_new = [one.pk not in queue for one in study.seats.filter(state="free").order_by("priority")]
    assert max(len(list(run)) for new, run in groupby(is_new) if new) <= 3
    assert sum(is_new[:20]) in range(8, 13)


@given(
    systems=st.integers(1, 5),
    seats=st.integers(20, 100),
    done=st.floats(0, 0.9),
    seed=st.integers(0, 1000),
)
def test_no_stretch_of_the_queue_has_more_than_its_share_and_it_catches_up(
    systems, seats, done, seed
):
    draw, total = random.Random(seed), systems * seats
    waiting = sorted(draw.uniform(0, 3) for _ in range(total))[int(total * done) :]
    queue = Queue(waiting, total)
    added = queue.priorities([(at + 0.5) / seats for at in range(seats)])
    assert added == sorted(added)
    merged = [new for _, new in sorted([*((p, 0) for p in waiting), *((p, 1) for p in added)])]
    share = queue.share(seats)
    assert share <= max(0.5, seats / (seats + len(waiting))) + 1e-9
    # Where a few old seats part long runs, a stretch can begin and end with one.
    slack = 2 + share / (1 - share)
    assert all(sum(merged[at : at + 20]) <= 20 * share + slack for at in range(len(merged)))
    if systems > 1 and done < 0.4:
        level = waiting[int(total * 0.85) - (total - len(waiting))]
        assert sum(one < level for one in added) / seats == pytest.approx(0.85, abs=0.06)


@pytest.mark.django_db
def test_the_command_can_show_the_plan_alone_and_can_be_repeated(tmp_path, capsys, monkeypatch):
    # A worker in another process would not see this test's rows.
    monkeypatch.setattr(waiting, "wait_for_jobs", lambda *_, **__: cast.run_jobs())
    study = study_and_newcomer(tmp_path, "a")
    call_command("study", "add-system", "study", "new", "--dry-run")
    assert "1 new comparison on 1 task" in capsys.readouterr().err
    assert study.comparisons.count() == 1
    for _ in range(2):
        call_command("study", "add-system", "study", "new", "--yes")
    assert "2 of 2 comparisons are prepared" in capsys.readouterr().err
    assert study.comparisons.count() == 2


@pytest.mark.django_db(transaction=True)
def test_clicks_at_the_same_moment_add_it_once_while_a_grader_goes_on(tmp_path):
    study = study_and_newcomer(tmp_path, graders_per_comparison=1)
    nurse = cast.grader(study)

    def alone(action):
        try:
            return action()
        finally:
            connection.close()

    clicks = [lambda: add_system(study=study, system_name="new", expected=2)] * 3
    with ThreadPoolExecutor(4) as pool:
        graded, *added = pool.map(alone, [lambda: cast.grade_all(nurse), *clicks])
    assert (len(graded), sorted(added)) == (2, [0, 0, 2])
    assert (study.comparisons.count(), study.seats.count()) == (4, 4)
