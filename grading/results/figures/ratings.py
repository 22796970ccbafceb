"""Every system on one scale, from all the pairs that count."""

from dataclasses import replace

from blindgrade import stats
from blindgrade.stats.intervals import NO_GRADES
from grading.results.loading import Results


def ratings(results: Results, *, with_graders: bool = True) -> list[stats.Rating]:
    """The best first, and the unrated last. Each `system` is a name."""
    pairs, systems = results.counted, results.systems
    found = stats.ratings(
        pairs.score,
        first=pairs.system,
        second=pairs.opponent,
        tasks=pairs.task_id,
        baseline=len(systems) - 1,
        graders=pairs.grader_id if with_graders else None,
    )
    names: dict[object, str] = {place: system.name for place, system in enumerate(systems)}
    rated = [replace(one, system=names.pop(one.system)) for one in found]
    return rated + [stats.Rating(name, 0, 0, reason=NO_GRADES) for name in names.values()]
