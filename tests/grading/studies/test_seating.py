import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grading.studies.lineup import lineup_of, unblind
from grading.studies.opening import open_study
from grading.studies.planning import PlannedComparison
from grading.studies.seating import draw_seats
from tasks.sources.models import System
from tests import cast

shapes = given(
    tasks=st.lists(st.integers(1, 15), min_size=1, max_size=3),
    samples=st.integers(1, 3),
    graders=st.integers(1, 4),
    seed=st.integers(0, 1000),
)


def drawn(tasks, samples, graders, seed):
    comparisons = [
        PlannedComparison(None, System(pk=system), turn, 0, 0)
        for system, count in enumerate(tasks)
        for _ in range(count)
        for turn in range(samples)
    ]
    seats = draw_seats(comparisons, graders=graders, draw=random.Random(seed))
    return list(zip(comparisons, seats, strict=True))


def lean(seats):
    return abs(sum(1 if seat.system_first else -1 for seat in seats))


@shapes
def test_each_system_is_shown_first_as_often_as_second(tasks, samples, graders, seed):
    draws = drawn(tasks, samples, graders, seed)
    assert all(len(seats) == graders and lean(seats) <= 1 for _, seats in draws)
    for system in range(len(tasks)):
        own = [seats for comparison, seats in draws if comparison.system.pk == system]
        assert lean(seat for seats in own for seat in seats) <= 1
        assert lean(seats[0] for seats in own) <= 1


@shapes
def test_new_tasks_come_before_new_samples_and_those_before_third_graders(
    tasks, samples, graders, seed
):
    rounds = sorted(
        (seat.priority, number, comparison.turn)
        for comparison, seats in drawn(tasks, samples, graders, seed)
        for number, seat in enumerate(seats)
        if number != 1  # some second grades come early on purpose
    )
    assert [one[1:] for one in rounds] == sorted(one[1:] for one in rounds)


def test_about_a_tenth_of_comparisons_get_their_second_grade_in_the_first_round():
    early = sum(seats[1].priority < 1 for _, seats in drawn([1000], 1, 3, seed=1))
    assert 70 < early < 130


@pytest.mark.django_db
def test_a_candidates_position_says_nothing_of_its_origin(tmp_path):
    draft = cast.draft_study(tmp_path, [cast.task(str(n)) for n in range(40)])
    type(draft).objects.update(seed=1)
    study = open_study(study=draft)
    sides = unblind(study, lineup_of(study))
    assert min(Counter(one.system_position for one in sides.values())[at] for at in (0, 1)) > 10
    first = [
        seat.display_order[0] == sides[seat.comparison_id].system_position
        for seat in study.seats.all()
    ]
    assert Counter(first) == {True: 60, False: 60}
