"""Whether one system does better against the baseline than another."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from blindgrade import stats
from grading.results.loading import Results

_NOT_YET = "The two have not been graded against the baseline on the same task yet."


def differences(results: Results, *, with_graders: bool = True) -> list[stats.Difference]:
    """Every two systems but the baseline, in order of name. A tie counts as half a win."""
    pairs = results.against_baseline
    tested = stats.differences(
        pairs.score,
        systems=pairs.system,
        tasks=pairs.task_id,
        samples=pairs.sample,
        graders=pairs.grader_id if with_graders else None,
    )
    found = {(one.system, one.other): one for one in tested if one.tasks}
    untested = stats.Difference("", "", tasks=0, reason=_NOT_YET)
    return [
        replace(found.get((first, second), untested), system=system.name, other=other.name)
        for (first, system), (second, other) in combinations(enumerate(results.systems[:-1]), 2)
    ]


def ahead_first(found: Sequence[stats.Difference], order: Sequence[str]) -> list[stats.Difference]:
    places = {name: place for place, name in enumerate(order)}
    turned = (one.reversed() if (one.difference or 0) < 0 else one for one in found)
    return sorted(turned, key=lambda one: (places[str(one.system)], places[str(one.other)]))
