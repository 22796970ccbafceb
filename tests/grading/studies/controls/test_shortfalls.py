from collections import Counter
from itertools import combinations, product

from hypothesis import given
from hypothesis import strategies as st

from grading.studies.controls.shortfalls import Hands, Need, Shortfalls, shortfalls

OCCUPATION_OF = {"a": 1, "b": 2, "c": None}
NEEDS = st.lists(st.tuples(st.sampled_from("abc"), st.integers(1, 2)), max_size=4).map(
    lambda rows: [Need(n, OCCUPATION_OF[task], task, seats) for n, (task, seats) in enumerate(rows)]
)
HANDS = st.builds(
    Hands,
    occupation_ids=st.none() | st.frozensets(st.integers(1, 2), min_size=1),
    room=st.none() | st.integers(0, 2),
    closed_tasks=st.frozensets(st.sampled_from("abc"), max_size=1),
    closed_comparisons=st.frozensets(st.integers(0, 3), max_size=1),
)


def unfilled_by_trying_everything(needs, graders, strict):
    def workloads(grader):
        allowed = [
            need
            for need in needs
            if grader.covers(need.occupation_id)
            and need.task not in grader.closed_tasks
            and need.comparison_id not in grader.closed_comparisons
        ]
        most = len(allowed) if grader.room is None else grader.room
        every = (one for size in range(most + 1) for one in combinations(allowed, size))
        return [one for one in every if not strict or len({n.task for n in one}) == len(one)]

    wanted = Counter({need: need.seats for need in needs})
    return min(
        (wanted - Counter(need for workload in sharing for need in workload)).total()
        for sharing in product(*map(workloads, graders))
    )


@given(NEEDS, st.lists(HANDS, max_size=3), st.booleans())
def test_the_shortfall_is_what_the_best_sharing_of_the_work_leaves(needs, graders, strict):
    found = shortfalls(needs, graders, strict=strict)
    assert found.total == unfilled_by_trying_everything(needs, graders, strict)
    for occupation, unfilled in found.by_occupation.items():
        own = [need for need in needs if need.occupation_id == occupation]
        assert unfilled == unfilled_by_trying_everything(own, graders, strict)


def test_a_quota_shared_by_two_occupations_is_blamed_on_neither():
    needs = [Need(1, 1, "a", seats=1), Need(2, 2, "b", seats=1)]
    found = shortfalls(needs, [Hands(None, room=1)], strict=False)
    assert found == Shortfalls(by_occupation={1: 0, 2: 0}, total=1)
