"""Which of a study's systems seem to be of each judge's own model family."""

from grading.autograder.models import Judge
from grading.results.trust.verdicts import Trust
from grading.studies.autograding.families import kin_of


def own_families(trust: Trust) -> dict[int, list[str]]:
    """By the judge's id as a grader."""
    systems = trust.automated.systems
    ran_here = Judge.objects.filter(study=trust.study).select_related("grader", "configuration")
    kin = {one.grader_id: kin_of(one.grader.name, one.configuration, systems) for one in ran_here}
    imported = [one for one in trust.automated.judges if one.grader_id not in kin]
    return kin | {one.grader_id: kin_of(one.name, None, systems) for one in imported}
