"""Which of a study's systems seem to be of each judge's own model family."""

from grading.autograder.models import Judge
from grading.results.trust.verdicts import Trust
from grading.studies.autograding import families


def own_families(trust: Trust) -> dict[int, list[str]]:
    """By the judge's id as a grader. Of an imported judge, only the name is known."""
    results = trust.automated
    own = {
        one.grader_id: families._named_in(one.name) | {families._bare(one.name)}
        for one in results.judges
    }
    for one in Judge.objects.filter(study=trust.study).select_related("grader", "configuration"):
        own[one.grader_id] = families._named_in(one.grader.name)
        own[one.grader_id] |= families._families_of_model(one.configuration)
    theirs = {system.name: families._families_of(system) for system in results.systems}
    return {pk: [name for name, its in theirs.items() if its & ours] for pk, ours in own.items()}
