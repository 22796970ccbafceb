import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from blindgrade.errors import Refusal
from grading.models import Assignment, Judgment, PracticeAttempt, PracticePair, Seat
from grading.studies.drafting import create_study
from grading.studies.opening import lock_study, open_study, prepare_study
from grading.studies.practice.choosing import add_practice_pair
from grading.studies.practice.offering import set_offered, write_feedback
from tasks.sources.models import Origin
from tests import cast
from tests.browser import accessibility_faults

pytestmark = pytest.mark.django_db

FEEDBACK = "B has the **dosage** right."


def version_of(study, task_id):
    return study.task_set.current_versions().get(task__external_id=task_id)


def with_practice(folder, tasks=None, submissions=None, **options):
    tasks = tasks or [cast.task("real"), cast.task("trial")]
    study = cast.draft_study(folder, tasks, submissions, **options)
    pair = add_practice_pair(study=study, version=version_of(study, "trial"))
    cast.run_jobs()
    write_feedback(pair=pair, verdict="B", feedback=FEEDBACK)
    set_offered(pair=pair, offered=True)
    study = open_study(study=study)
    cast.run_jobs()
    return study


def test_practice_comes_first_gives_feedback_and_never_counts(tmp_path):
    study = with_practice(tmp_path)
    client = cast.grader(study)
    assert "You begin with 1 practice pair" in cast.words(client.get("/grade/"))

    url = cast.next_pair(client)
    assert cast.next_pair(client) == url
    before = cast.words(client.get(url))
    assert "on trial." in before
    assert "dosage" not in before
    assert "Write a critique" in cast.words(cast.grade(client, url, critique=""))
    assert "dosage" not in cast.words(client.get(url))

    cast.grade(client, url, "A")
    cast.grade(client, url, "B")
    after = cast.words(client.get(url))
    assert "see it differently You said A is better They said B is better" in after
    assert "B has the dosage right." in after
    assert not Judgment.objects.exists()
    assert not Seat.objects.exclude(state="free").exists()

    (real,) = cast.grade_all(client)
    assert real.comparison.version.task.external_id == "real"
    (row,) = cast.download(study, "win-rates")
    assert (row["grades"], row["comparisons"], row["missing_tasks"]) == ("1", "1", "0")
    assert [one["task_id"] for one in cast.download(study, "judgments")] == ["real"]
    shown = cast.words(cast.administrator().get(f"/studies/{study.pk}/practice/"))
    assert "0 of the 1 who answered agreed with you" in shown


def test_whoever_has_had_the_feedback_never_grades_that_task_in_another_study(tmp_path):
    study = with_practice(tmp_path)
    client = cast.grader(study)
    cast.grade(client, cast.next_pair(client))
    lock_study(study=study)
    cast.grader(open_study(study=create_study(name="later", task_set=study.task_set)))

    graded = cast.grade_all(client)

    assert [one.comparison.version.task.external_id for one in graded] == ["real"]


def test_nobody_gets_feedback_on_a_task_whose_verdict_they_can_still_correct(tmp_path):
    study = with_practice(tmp_path)
    other = open_study(study=create_study(name="other", task_set=study.task_set))
    cast.run_jobs()
    client = cast.grader(other)
    assert len(cast.grade_all(client)) == 2

    cast.grader(study)

    assert cast.assignment_at(cast.next_pair(client)).seat.study == study
    assert not PracticeAttempt.objects.exists()


def test_practice_is_for_its_occupation_and_can_be_skipped(tmp_path):
    tasks = [cast.task("real"), cast.task("law", cast.LAWYERS), cast.task("trial")]
    study = with_practice(tmp_path, tasks)
    nurse = cast.grader(study, "nurse", cast.NURSES)
    lawyer = cast.grader(study, "lawyer", cast.LAWYERS)
    assert cast.assignment_at(cast.next_pair(lawyer))

    url = cast.next_pair(nurse)
    assert lawyer.get(url).status_code == lawyer.get(f"{url}A/1/").status_code == 404
    nurse.post(f"{url}hand-back/")

    assert "dosage" not in cast.words(nurse.get(url))
    assert cast.assignment_at(cast.next_pair(nurse)).comparison.version.task.external_id == "real"


def test_a_pair_that_graders_have_had_can_be_stopped_but_not_removed(tmp_path):
    study = with_practice(tmp_path)
    client, administrator = cast.grader(study), cast.administrator()
    url = cast.next_pair(client)
    change = f"/studies/{study.pk}/practice/{PracticePair.objects.get().pk}/change/"

    for choice in ("remove", "draw"):
        refused = administrator.post(change, {"choice": choice}, follow=True)
        assert "Stop offering it" in cast.words(refused) or "no other pair" in cast.words(refused)
    administrator.post(change, {"choice": "stop"})

    cast.grade(client, url, critique="Typed too late")
    page = cast.words(client.get(url))
    assert "no longer offered" in page
    assert "Typed too late" in page
    assert "dosage" not in page
    assert cast.assignment_at(cast.next_pair(client))


def test_an_open_study_takes_practice_only_on_a_task_that_it_does_not_compare(tmp_path):
    study = cast.running_study(tmp_path, [cast.task("real")])
    tasks = [cast.task("real"), cast.task("spare")]
    spare = cast.import_set(tmp_path, tasks, {"model": cast.work_by("model", "real", "spare")})
    same, other = spare.current_versions()

    with pytest.raises(Refusal, match="is being graded in this study"):
        add_practice_pair(study=study, version=same)
    options = cast.page(cast.administrator().get(f"/studies/{study.pk}/practice/")).select("option")
    assert [option["value"] for option in options] == ["", str(other.pk)]

    add_practice_pair(study=study, version=other)
    with pytest.raises(Refusal, match="already has a practice pair"):
        add_practice_pair(study=study, version=other)


def test_work_that_gives_its_maker_away_and_feedback_that_names_one_are_refused(tmp_path):
    told = {"work.md": "As an AI language model, I cannot sign this."}
    work = [*cast.work_by("model", "real"), {"task_id": "trial", "deliverable_files": told}]
    study = cast.draft_study(tmp_path, [cast.task("real"), cast.task("trial")], {"Zephyr": work})
    pair = add_practice_pair(study=study, version=version_of(study, "trial"))

    with pytest.raises(Refusal, match="names Zephyr"):
        write_feedback(pair=pair, verdict="A", feedback="B is Zephyr's.")
    with pytest.raises(Refusal, match="verdict and feedback first"):
        set_offered(pair=pair, offered=True)
    write_feedback(pair=pair, verdict="A", feedback=FEEDBACK)
    with pytest.raises(Refusal, match="being prepared"):
        set_offered(pair=pair, offered=True)
    cast.run_jobs()
    with pytest.raises(Refusal, match="may give its maker away"):
        set_offered(pair=pair, offered=True)


def test_drawing_again_gives_another_pair_that_must_be_judged_anew(tmp_path):
    submissions = {name: cast.work_by("someone", "real", "trial") for name in ("one", "two")}
    study = with_practice(tmp_path, submissions=submissions)
    before = PracticePair.objects.get()

    cast.administrator().post(
        f"/studies/{study.pk}/practice/{before.pk}/change/", {"choice": "draw"}
    )

    after = PracticePair.objects.get()
    assert {after.first_id, after.second_id} != {before.first_id, before.second_id}
    assert (after.is_offered, after.expected_verdict, after.feedback) == (False, "", FEEDBACK)
    sides = Origin.objects.filter(deliverable__packets__in=[after.first, after.second])
    assert sides.values("system").distinct().count() == 2


def test_the_command_line_sets_up_practice(tmp_path, capsys):
    study = cast.draft_study(tmp_path, [cast.task("real"), cast.task("trial")])
    prepare_study(study=study)
    cast.run_jobs()

    call_command("study", "add-practice", "study", "trial")
    call_command("study", "offer-practice", "study", "trial", "--verdict=tie", "--feedback=Even.")
    capsys.readouterr()
    call_command("study", "practice", "study")
    assert capsys.readouterr().out == "trial\toffered\t0 of 0 agreed\n"

    call_command("study", "remove-practice", "study", "trial")
    assert open_study(study=study).comparisons.count() == 2


@pytest.mark.django_db(transaction=True)
def test_practice_from_set_up_to_feedback_in_a_browser(tmp_path, browse):
    study = cast.draft_study(tmp_path, [cast.task("real"), cast.task("trial")])
    page = browse(cast.administrator(), f"/studies/{study.pk}/practice/")
    page.get_by_label("Task", exact=True).select_option(str(version_of(study, "trial").pk))
    page.get_by_role("button", name="Draw a pair").click()
    page.get_by_label("B is better").check()
    page.get_by_label("Feedback").fill(FEEDBACK)
    cast.run_jobs()
    expect(page.get_by_role("link", name="Look at the pair")).to_be_visible()
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Save and offer it").click()
    expect(page.get_by_text("Graders get this pair before")).to_be_visible()
    assert accessibility_faults(page) == []

    page = browse(cast.grader(open_study(study=study)), "/grade/")
    page.get_by_role("button", name="practice").click()
    page.get_by_label("B is better").check()
    page.get_by_label("Your critique").fill("The dosage.")
    expect(page.get_by_text("Draft saved")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Your critique")).to_have_value("The dosage.")
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Submit").click()

    expect(page.get_by_text("You agree with the organizers")).to_be_visible()
    assert accessibility_faults(page) == []
    assert not Assignment.objects.exists()
