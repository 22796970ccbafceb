"""Each task's occupation, hours and wages, as columns."""

from dataclasses import dataclass

import numpy as np

from blindgrade.stats.clusters import Clusters, Floats, Integers
from grading.results.loading import Results
from grading.results.loading.reading import NONE, fetch, locate, or_none
from grading.studies.wages import Wages, wages_in
from tasks.models import TaskVersion


@dataclass(frozen=True)
class Pay:
    """A row for each task version in a study. An amount that is not known is 0."""

    wages: Wages
    version_id: Integers
    occupation_id: Integers
    soc: Integers
    """A number for each of BLS's codes. Titles that share a code share its wages."""
    value: Floats
    median_hourly: Floats
    total_wages: Floats

    def rows_of(self, version_ids: Integers) -> Integers:
        return locate(version_ids, self.version_id)[0]


def pay_in(results: Results) -> Pay | None:
    """None if no task has a known occupation."""
    _ = results.comparisons  # read first, so that each of them finds its version below
    wages = wages_in(results.study)
    if not any(wages.values()):
        return None
    versions = TaskVersion.objects.filter(pk__in=results.study.comparisons.values("version"))
    found = fetch(versions, "pk", or_none("occupation"), "expert_hours")
    order = np.argsort(found.integers(0))
    occupation_id = found.integers(1)[order]
    ids, place = np.unique(occupation_id, return_inverse=True)
    facts = [None if pk == NONE else wages.get(pk) for pk in ids.tolist()]
    of_version = zip((facts[at] for at in place), (found.rows[at] for at in order), strict=True)
    values = [one.value_of(hours) if one else None for one, (*_, hours) in of_version]
    return Pay(
        wages,
        version_id=found.integers(0)[order],
        occupation_id=occupation_id,
        soc=Clusters([one.soc_code if one else "" for one in facts]).of_grade[place],
        value=np.array([value or 0.0 for value in values], np.float64),
        median_hourly=np.array([(one and one.median_hourly) or 0.0 for one in facts])[place],
        total_wages=np.array([(one and one.total_wages) or 0.0 for one in facts])[place],
    )
