import pytest

from blindgrade.errors import Refusal
from grading.models import Study
from grading.studies.drafting import Options, create_study
from grading.studies.hidden_texts import HiddenText
from grading.studies.lineup import lineup_of, unblind
from grading.studies.opening import lock_study, open_study
from grading.studies.overview import DropoutGroup, OccupationRow, SystemRow, overview_of
from tasks.sources.importing import import_deliverables, import_tasks
from tests import cast
from tests.cast import LAWYERS, NURSES, task, work_by
from tests.gdpval_layout import write_submission, write_task_set

pytestmark = pytest.mark.django_db


@pytest.fixture
def task_set(tmp_path):
    tasks = [task("a"), task("b"), task("c", LAWYERS), task("d", deliverable_files={})]
    submissions = {"one": work_by("one", *"abcd"), "two": work_by("two", *"ad")}
    return cast.import_set(tmp_path, tasks, submissions)


def add_sample(folder, task_set, system, sample, *task_ids):
    path = write_submission(folder / f"{system}{sample}", work_by(f"{system}{sample}", *task_ids))
    import_deliverables(path=path, task_set=task_set, system_name=system, sample=sample)


def test_the_plan_shows_comparisons_dropouts_and_graders_and_opening_keeps_to_it(task_set):
    study = create_study(name="study", task_set=task_set)
    cast.grader(study, "nurse", NURSES)
    for overview in (overview_of(study), overview_of(open_study(study=study))):
        assert (overview.comparisons, overview.tasks, overview.judgments_wanted) == (4, 3, 12)
        assert overview.systems == [SystemRow("one", 3, 1, 0), SystemRow("two", 1, 3, 0)]
        assert overview.dropouts == [
            DropoutGroup("Every system", "The baseline has no deliverable", ["d"]),
            DropoutGroup("two", "The system has no deliverable", ["b", "c"]),
        ]
        assert overview.occupations == [
            OccupationRow(LAWYERS, tasks=1, comparisons=1, graders_needed=3, graders_invited=0),
            OccupationRow(NURSES, tasks=2, comparisons=3, graders_needed=6, graders_invited=1),
        ]
    assert study.seats.count() == 12


def test_a_model_can_be_the_baseline(task_set):
    study = create_study(name="study", task_set=task_set, system_names=["TWO"], baseline_name="one")
    assert overview_of(study).systems == [SystemRow("two", 2, 2, 0)]


def test_each_sample_is_compared_once_and_the_baselines_samples_take_turns(tmp_path, task_set):
    for system, sample in [("one", 2), ("one", 3), ("two", 2)]:
        add_sample(tmp_path, task_set, system, sample, "a")
    draft = create_study(name="study", task_set=task_set, system_names=["one"], baseline_name="two")
    study = open_study(study=draft)
    on_a = study.comparisons.filter(version__task__external_id="a").values_list("pk", flat=True)
    sides = unblind(study, lineup_of(study))
    samples = sorted((sides[pk].sample, sides[pk].baseline_sample) for pk in on_a)
    assert samples == [(1, 1), (2, 2), (3, 1)]


def test_work_for_an_earlier_version_of_a_task_drops_out_with_that_reason(tmp_path, task_set):
    path = write_task_set(tmp_path / "changed", [task("a", prompt="Something else")])
    import_tasks(path=path, set_name=task_set.name)
    study = create_study(name="study", task_set=task_set, system_names=["one"])
    (changed,) = [group for group in overview_of(study).dropouts if group.system == "one"]
    assert changed.task_ids == ["a"]
    assert changed.reason.startswith("The task changed after the system’s deliverable")


@pytest.mark.parametrize(
    ("shown", "warned"), [(False, [HiddenText("model", "a", 200)]), (True, [])]
)
def test_the_plan_warns_when_hidden_text_may_be_the_work_itself(tmp_path, shown, warned):
    work = [
        {"task_id": task_id, "deliverable_text": "word " * count, "deliverable_files": {name: "x"}}
        for task_id, count, name in [("a", 200, "c.png"), ("b", 200, "c.pdf"), ("c", 9, "c.png")]
    ]
    tasks = [task(task_id) for task_id in "abc"]
    study = cast.draft_study(tmp_path, tasks, {"model": work}, show_closing_text=shown)
    assert overview_of(study).hidden_texts == warned


def test_later_imports_leave_an_open_study_alone(tmp_path, task_set):
    study = open_study(study=create_study(name="study", task_set=task_set))
    before = overview_of(study)
    add_sample(tmp_path, task_set, "two", 1, "b")
    assert overview_of(open_study(study=study)) == before


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"name": "TAKEN"}, "already a study named"),
        ({"name": " "}, "Give the study a name"),
        ({"system_names": ["three"]}, "no deliverables by “three”. It has .*: expert, one, two"),
        ({"baseline_name": "three"}, "Name one of them as the baseline"),
        ({"system_names": ["expert"]}, "nothing to compare with the baseline"),
        ({"options": Options(graders_per_comparison=0)}, "from 1 to 100 graders"),
    ],
)
def test_a_study_that_makes_no_sense_is_refused(task_set, settings, cause):
    create_study(name="taken", task_set=task_set)
    with pytest.raises(Refusal, match=cause):
        create_study(**{"name": "study", "task_set": task_set} | settings)
    assert Study.objects.count() == 1


def test_a_study_with_no_comparisons_cannot_open(tmp_path):
    tasks = [task("a"), task("b", deliverable_files={})]
    study = cast.draft_study(tmp_path, tasks, {"model": work_by("model", "b")})
    with pytest.raises(Refusal, match="has no comparisons"):
        open_study(study=study)


def test_a_study_goes_one_way(task_set):
    study = create_study(name="study", task_set=task_set)
    with pytest.raises(Refusal, match="has not opened"):
        lock_study(study=study)
    lock_study(study=open_study(study=study))
    with pytest.raises(Refusal, match="cannot open again"):
        open_study(study=study)
