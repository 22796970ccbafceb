import random
from collections import Counter
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blindgrade.errors import Refusal
from grading.models import PracticePair, Study
from grading.studies.contents import contents_of
from grading.studies.drafting import Options, create_study, discard_study
from grading.studies.lineup import lineup_of, makers_in, unblind
from grading.studies.opening import open_study, prepare_study
from grading.studies.overview import DropoutGroup, SystemRow, overview_of
from grading.studies.planning import PlannedComparison
from grading.studies.seating import draw_seats
from tasks.sources.importing import import_deliverables
from tasks.sources.models import System
from tests import cast
from tests.cast import task, work_by
from tests.gdpval_layout import write_submission

shapes = given(
    size=st.integers(3, 8),
    tasks=st.integers(1, 40),
    graders=st.integers(1, 6),
    seed=st.integers(0, 1000),
)


def planned(systems, turn=0):
    """System 0 is the baseline."""
    first, *rivals = [System(pk=one) for one in systems if one]
    baseline = 0 if 0 in systems else None
    return PlannedComparison(None, first, turn, 0, baseline, tuple((one, 0) for one in rivals))


def shown(comparisons, graders, seed):
    """For each comparison, each seat's priority and its systems in the order shown."""
    draws = draw_seats(comparisons, graders=graders, draw=random.Random(seed))
    return [
        [(seat.priority, [list(one.sides)[side] or 0 for side in seat.order]) for seat in seats]
        for one, seats in zip(comparisons, draws, strict=True)
    ]


def unevenness(orders):
    """The widest gap between how often one system stands in one place and in another."""
    counts = Counter((one, len(order), at) for order in orders for at, one in enumerate(order))
    rows = [[counts[one, size, at] for at in range(size)] for one, size, _ in counts]
    return max(max(row) - min(row) for row in rows)


@shapes
def test_each_system_of_a_ranking_stands_in_each_place_equally_often(size, tasks, graders, seed):
    rankings = shown([planned(range(size))] * tasks, graders, seed)
    assert all(sorted(order) == [*range(size)] for seats in rankings for _, order in seats)
    assert all(unevenness([order for _, order in seats]) <= 1 for seats in rankings)
    assert unevenness([order for seats in rankings for _, order in seats]) <= 1
    first_round = [order for _, order in sorted(seats[0] for seats in rankings)]
    assert unevenness(first_round) <= 1
    assert all(unevenness(first_round[:early]) <= 2 for early in range(1, tasks))


@shapes
def test_each_system_stands_just_before_each_other_equally_often(size, tasks, graders, seed):
    rankings = shown([planned(range(size))] * 2 * size * (1 + tasks % 2), graders, seed)
    neighbours = Counter(two for seats in rankings for _, one in seats for two in pairwise(one))
    assert len(neighbours) == size * (size - 1)
    assert len(set(neighbours.values())) == 1


@shapes
def test_places_stay_level_when_many_systems_lack_tasks(size, tasks, graders, seed):
    draw = random.Random(seed)
    present = ([one for one in range(size) if draw.random() < 0.8] for _ in range(tasks * 3))
    comparisons = [planned(range(size)), *(planned(one) for one in present if len(one) > 1)]
    rankings = shown(comparisons, graders, seed)
    assert unevenness([order for seats in rankings for _, order in seats]) <= 4
    first_round = [order for _, order in sorted(seats[0] for seats in rankings)]
    longer = [order for order in first_round[: len(first_round) // 2 + 1] if len(order) > 2]
    assert not longer or unevenness(longer) <= 3


@shapes
def test_all_pairs_are_level_and_served_evenly(size, tasks, graders, seed):
    pairs, tasks = list(combinations(range(size), 2)), 1 + tasks % 9
    comparisons = shown([planned(pair) for pair in pairs] * tasks, graders, seed)
    orders = [order for seats in comparisons for _, order in seats]
    assert all(abs(orders.count([a, b]) - orders.count([b, a])) <= 1 for a, b in pairs)
    assert unevenness(orders) <= 4
    first_round = [tuple(sorted(order)) for _, order in sorted(seats[0] for seats in comparisons)]
    for start in range(0, len(first_round), len(pairs)):
        assert sorted(first_round[start : start + len(pairs)]) == pairs


def test_rankings_serve_new_tasks_then_new_samples_then_further_graders():
    comparisons = [planned(one, turn) for one in ([0, 1, 2], [1, 2]) for turn in (0, 1)] * 9
    rounds = sorted(
        (priority, number, one.turn)
        for one, seats in zip(comparisons, shown(comparisons, 3, seed=1), strict=True)
        for number, (priority, _) in enumerate(seats)
        if number != 1  # some second grades come early on purpose
    )
    assert [one[1:] for one in rounds] == sorted(one[1:] for one in rounds)


@pytest.mark.django_db
def test_a_seed_gives_the_baseline_study_that_it_gave_in_the_first_release(tmp_path):
    submissions = {"one": work_by("one", *"abc"), "two": work_by("two", *"ab")}
    draft = cast.draft_study(tmp_path, [*map(task, "abc")], submissions, graders_per_comparison=2)
    Study.objects.update(seed=7)
    study = open_study(study=draft)
    sides = unblind(study, lineup_of(study))
    assert [
        (
            seat.comparison.version.task.external_id,
            sides[seat.comparison_id].system_position,
            seat.display_order[0],
            round(seat.priority, 4),
        )
        for seat in study.seats.order_by("pk")
    ] == [
        *[("b", 0, 0, 0.3527), ("b", 0, 1, 0.4114), ("a", 0, 0, 0.8153), ("a", 0, 1, 1.8153)],
        *[("b", 1, 0, 0.4737), ("b", 1, 1, 1.4737), ("a", 0, 1, 0.1219), ("a", 0, 0, 1.1219)],
        *[("c", 0, 1, 0.8358), ("c", 0, 0, 1.8358)],
    ]


@pytest.fixture
def task_set(db, tmp_path):
    """The expert lacks c and d, and “one” has two samples of a."""
    tasks = [task("a"), task("b"), *(task(one, deliverable_files={}) for one in "cd")]
    submissions = {"one": work_by("one", *"abcd"), "two": work_by("two", *"ac")}
    task_set = cast.import_set(tmp_path, tasks, submissions)
    path = write_submission(tmp_path / "again", work_by("one again", "a"))
    import_deliverables(path=path, task_set=task_set, system_name="one", sample=2)
    return task_set


def meetings(study):
    names, makers = dict(System.objects.values_list("pk", "name")), makers_in(study)
    return sorted(
        " ".join([task_id, *sorted(f"{names[one.system_id]}{one.sample}" for one in makers[pk])])
        for pk, task_id in study.comparisons.values_list("pk", "version__task__external_id")
    )


@pytest.mark.parametrize(
    ("design", "expected", "rows", "needed"),
    [
        (
            "ranking",
            ["a expert1 one1 two1", "a expert1 one2 two1", "b expert1 one1", "c one1 two1"],
            [SystemRow("one", 4, 2, 0), SystemRow("two", 3, 3, 0)],
            6,
        ),
        (
            "all-pairs",
            [
                *["a expert1 one1", "a expert1 one2", "a expert1 two1", "a one1 two1"],
                *["a one2 two1", "b expert1 one1", "c one1 two1"],
            ],
            [SystemRow("one", 6, 2, 0), SystemRow("two", 4, 3, 0)],
            15,
        ),
    ],
)
def test_a_task_is_compared_among_those_with_work_for_it(task_set, design, expected, rows, needed):
    study = create_study(name="study", task_set=task_set, options=Options(design=design))
    for overview in (overview_of(study), overview_of(study := open_study(study=study))):
        assert (overview.comparisons, overview.tasks) == (len(expected), 3)
        assert (overview.systems, overview.tasks_without_baseline) == (rows, 1)
        assert overview.occupations[0].graders_needed == needed
        assert overview.dropouts == [
            DropoutGroup("Every system", "The baseline has no deliverable", ["c", "d"]),
            DropoutGroup("two", "The system has no deliverable", ["b"]),
        ]
    assert meetings(study) == expected
    shown = cast.words(cast.administrator().get(f"/studies/{study.pk}/"))
    assert ("2 rankings of 3; 2 rankings of 2." in shown) == (design == "ranking")


@pytest.mark.django_db
def test_a_rankings_rows_are_level_in_the_places_shown_and_random_in_those_stored(tmp_path):
    ids = [str(number) for number in range(12)]
    submissions = {system: work_by(system, *ids) for system in ("one", "two")}
    draft = cast.draft_study(tmp_path, [*map(task, ids)], submissions, design="ranking")
    Study.objects.update(seed=1)
    makers = makers_in(study := open_study(study=draft))
    assert len({tuple(own) for own in makers.values()}) > 3
    first_seats = study.seats.filter(number=1)
    orders = [[makers[one.comparison_id][at] for at in one.display_order] for one in first_seats]
    assert unevenness(orders) == 0


@pytest.mark.django_db
def test_a_ranking_holds_at_most_eight(tmp_path):
    task_set = cast.import_set(tmp_path, [task("a")], {s: work_by(s, "a") for s in "stuvwxyz"})
    settings = {"name": "study", "task_set": task_set, "options": Options(design="ranking")}
    with pytest.raises(Refusal, match="can hold 8 systems, the baseline included, and this has 9"):
        create_study(**settings)
    study = open_study(study=create_study(**settings, system_names=list("stuvwxy")))
    assert sorted(study.seats.first().display_order) == [*range(8)]


def test_a_practice_task_leaves_the_plan_and_goes_with_a_discarded_draft(task_set):
    study = create_study(name="study", task_set=task_set, options=Options(design="all-pairs"))
    prepare_study(study=study)
    entry = contents_of(study).entries[0]
    first, second = entry.side_ids
    PracticePair.objects.create(
        study=study,
        version=entry.version,
        references_id=entry.references_id,
        first_id=first,
        second_id=second,
    )
    overview = overview_of(study)
    assert overview.comparisons == 2
    group = DropoutGroup("Every system", "The task is set aside for practice", ["a"])
    assert group in overview.dropouts
    discard_study(study=study)
    assert not PracticePair.objects.exists()
