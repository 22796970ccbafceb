import json

import pytest
from django.core.management import call_command

from accounts.models import Person
from grading.models import Assignment, Enrollment, PracticePair, Study
from grading.studies.contents import contents_of
from grading.studies.drafting import Options, create_study
from grading.studies.opening import lock_study, prepare_study
from grading.studies.overview import overview_of
from grading.studies.readiness import hours
from grading.studies.readiness.check import readiness_of
from grading.studies.readiness.naming import systems_named
from tasks.models import Conflict, Task
from tasks.sources.models import System
from tests import cast
from tests.cast import LAWYERS, NURSES, page, task, words, work_by

pytestmark = pytest.mark.django_db


def readiness(study):
    study.refresh_from_db()
    return readiness_of(contents_of(study), overview_of(study))


def findings(study):
    return {one.kind: one for one in readiness(study).findings if one.kind != "preparing"}


def staffing(study):
    return {kind: [*one.details] or one.title for kind, one in findings(study).items()}


def two_systems(folder, tasks=None, **options):
    tasks = tasks or [task("a"), task("b")]
    submissions = {one: work_by(one, *(t["task_id"] for t in tasks)) for one in ("one", "two")}
    return cast.draft_study(folder, tasks, submissions, **{"graders_per_comparison": 2} | options)


def line(graders, more, short, fate="missing"):
    count = f"{graders} grader{'s' * (graders != 1)}"
    effect = f"{short} of 8 judgments would be {fate}"
    return f"{NURSES}: {count}, and needs at least {more} more. {effect}."


def test_too_few_graders_cannot_finish_or_will_see_repeats(tmp_path):
    study = two_systems(tmp_path)
    cast.grader(study, "first")
    assert staffing(study) == {"cannot-finish": [line(1, 1, 4)]}
    cast.grader(study, "second", NURSES)
    assert staffing(study) == {"repeats": [line(2, 2, 4, "repeats")]}
    Study.objects.update(strict=True)
    assert staffing(study) == {"cannot-finish": [line(2, 2, 4)]}
    cast.grader(study, "third")
    last = cast.grader(study, "fourth").person
    assert staffing(study) == {}

    Conflict.objects.create(person=last, task=Task.objects.get(external_id="a"))
    assert staffing(study) == {"cannot-finish": [line(4, 1, 1)]}
    Person.objects.filter(pk=last.pk).update(is_active=False)
    assert staffing(study) == {"cannot-finish": [line(3, 1, 2)]}
    Enrollment.objects.filter(grader__person__email__startswith="th").update(exclusion_reason="x")
    assert staffing(study) == {"cannot-finish": [line(2, 2, 4)]}
    assert overview_of(study).occupations[0].graders_invited == 2


def test_one_quota_has_to_cover_all_of_a_graders_occupations(tmp_path):
    tasks = [task("a"), task("b", LAWYERS)]
    study = cast.draft_study(tmp_path, tasks, graders_per_comparison=1, quota=1)
    cast.grader(study, "anyone")
    assert staffing(study) == {"quotas": "Quotas leave 1 judgment with nobody to give them"}
    cast.grader(study, "nurse", NURSES)
    assert staffing(study) == {}


def test_a_graders_own_quota_replaces_the_studys(tmp_path):
    study = two_systems(tmp_path, quota=1)
    for name in ("first", "second"):
        cast.grader(study, name)
    assert staffing(study) == {"cannot-finish": [line(2, 6, 6)]}
    Enrollment.objects.update(quota=4)
    assert list(staffing(study)) == ["repeats"]


def test_a_task_seen_in_another_study_is_a_repeat_and_an_open_study_counts_what_is_left(tmp_path):
    earlier = cast.running_study(tmp_path, [task("a")], name="earlier", graders_per_comparison=2)
    cast.grade_all(cast.grader(earlier))
    assert readiness(earlier).hours.judgments == 1
    assert "1 of 1 judgment would be missing" in staffing(earlier)["cannot-finish"][0]
    study = cast.draft_study(tmp_path, [task("a")], graders_per_comparison=1)
    cast.grader(study)
    assert list(staffing(study)) == ["repeats"]


def test_the_check_links_each_finding_to_its_remedy_and_does_not_stop_the_opening(tmp_path, capsys):
    rubric = json.dumps([{"score": 1, "criterion": "It is signed."}])
    work = [
        {"task_id": "a", "deliverable_text": "As an AI, I cannot sign."},
        {"task_id": "b", "deliverable_files": {"b.docx": b"PK\x03\x04 cut short"}},
    ]
    study = cast.draft_study(
        tmp_path,
        [task("a", rubric_json=rubric), task("b", rubric_json="")],
        {"zephyr-7": work},
        rubric="scored",
        instructions="One is by Zephyr 7.",
    )
    client, url = cast.administrator(), f"/studies/{study.pk}/"
    assert "Files are still to be prepared" in words(client.get(f"{url}check/"))
    prepare_study(study=study)
    cast.run_jobs()
    for address in (url, f"{url}check/"):
        shown = page(client.get(address)).select("[data-finding]")
        assert {one["data-finding"]: one.a["href"].removeprefix(url) for one in shown} == {
            "cannot-finish": "graders/",
            "held": "#files",
            "flags": "blinding/",
            "named": "edit/",
            "no-rubric": "edit/",
        }
    assert findings(study)["no-rubric"].details == ["b"]
    call_command("study", "check", "study")
    assert "Holds up grading: 1 file is held." in capsys.readouterr().out
    assert "The study is open" in words(client.post(f"{url}open/", follow=True))
    lock_study(study=study)
    assert "nothing to check" in words(client.get(f"{url}check/"))


def test_a_system_that_never_meets_the_baseline_is_pointed_out(tmp_path):
    tasks = [task("a"), task("b", deliverable_files={})]
    submissions = {"one": work_by("one", *"ab"), "two": work_by("two", "b")}
    study = cast.draft_study(tmp_path, tasks, submissions, design="ranking")
    assert findings(study)["no-win-rate"].details == ["two"]


def test_assumed_hours_grow_with_the_number_ranked_the_rubric_and_practice(tmp_path):
    rubric = json.dumps([{"score": 1, "criterion": f"Item {number}"} for number in range(90)])
    study = two_systems(tmp_path, [task("a", rubric_json=rubric), task("b", rubric_json="")])
    assert readiness(study).hours.total == "about 8 expert hours"
    assert readiness(study).hours.pace.basis.startswith("Assumed: an hour for a pair")
    Study.objects.update(design="ranking")
    assert readiness(study).hours.grading == 2 * 2 * 1.5
    Study.objects.update(rubric="scored")
    assert readiness(study).hours.grading == 6 + 2 * 3 * 90 * 10 / 3600
    prepare_study(study=study)
    entry = contents_of(study).entries[0]
    first, second, _ = entry.side_ids
    packets = {"references_id": entry.references_id, "first_id": first, "second_id": second}
    PracticePair.objects.create(study=study, version=entry.version, is_offered=True, **packets)
    for name in ("first", "second", "third"):
        cast.grader(study, name)
    estimate = readiness(study).hours
    assert (estimate.total, estimate.covers) == (
        "about 6 expert hours",
        "2 judgments and 3 practice pairs",
    )


def test_measured_time_replaces_the_assumption_once_there_is_enough(tmp_path, monkeypatch):
    monkeypatch.setattr(hours, "FEWEST_MEASURED", 3)
    earlier = cast.running_study(tmp_path, [task("a")], name="earlier")
    for name in ("first", "second", "third"):
        cast.grade_all(cast.grader(earlier, name))
    Assignment.objects.update(active_seconds=20 * 60)
    study = create_study(name="next", task_set=earlier.task_set, options=Options())
    estimate = readiness(study).hours
    assert estimate.grading == 1
    assert estimate.pace.basis.startswith("Measured: 3 judgments by 3 graders")
    Study.objects.filter(pk=study.pk).update(rubric="scored")
    assert not readiness(study).hours.pace.is_measured
    Study.objects.update(rubric="shown")
    Enrollment.objects.filter(pk=Enrollment.objects.first().pk).update(exclusion_reason="Rushed")
    assert not readiness(study).hours.pace.is_measured


@pytest.mark.parametrize(
    ("name", "text", "is_named"),
    [
        ("claude-sonnet-4.6", "One is Claude’s.", True),
        ("gpt-5", "Is it like ChatGPT?", True),
        ("acme/Zephyr_7", "zephyr 7 tends to ramble", True),
        ("claude-sonnet-4.6", "Do not use ChatGPT for your critique.", False),
        ("model", "Judge the financial model.", False),
        ("expert", "You are the expert.", False),
    ],
)
def test_a_systems_name_is_found_in_instructions_and_in_reasons(name, text, is_named):
    for study in (Study(instructions=text), Study(loss_reasons=["Accuracy", text])):
        assert len(systems_named(study, [System(name=name)])) == is_named
