"""How often graders who saw the same two deliverables gave the same verdict."""

from dataclasses import dataclass

import numpy as np

from blindgrade import stats
from blindgrade.stats.clusters import Floats
from grading.models import Study
from grading.results.loading import Results
from grading.results.loading.pairs import Pairs

PEOPLE = "people"


@dataclass(frozen=True)
class Agreed:
    graders: str
    """`PEOPLE`, or an automated judge's name. The others are always people."""
    figures: stats.Agreement


def agreement(results: Results) -> list[Agreed]:
    """Among the people or, for automated results, of each judge with the people."""
    people = Results(results.study) if results.automated else results
    theirs = people.counted
    scores = oriented_scores(people, theirs)
    if not results.automated:
        among = stats.agreement(
            scores, tasks=theirs.task_id, items=theirs.item, graders=theirs.grader_id
        )
        return [Agreed(PEOPLE, among)]
    judged, rows = results.counted, []
    for judge, name in results.pseudonyms.items():
        ours = judged[judged.grader_id == judge]
        between = stats.agreement_between(
            np.concatenate([oriented_scores(results, ours), scores]),
            tasks=np.concatenate([ours.task_id, theirs.task_id]),
            items=np.concatenate([ours.item, theirs.item]),
            graders=np.concatenate([ours.grader_id, theirs.grader_id]),
            in_group=np.arange(len(ours) + len(theirs)) < len(ours),
        )
        rows.append(Agreed(name, between))
    return rows


def oriented_scores(results: Results, pairs: Pairs) -> Floats:
    """Alpha's idea of chance depends on whose side a score is from. It is the system's where each
    meets only the baseline, and otherwise that of the name that sorts first."""
    if results.study.design == Study.Design.BASELINE:
        return pairs.score
    places = np.argsort(np.argsort([system.name for system in results.systems]))
    return np.where(places[pairs.system] < places[pairs.opponent], pairs.score, 1 - pairs.score)
