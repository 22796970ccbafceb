"""The table `panel-verdicts`: a row for each two deliverables that a judge has compared."""

from collections.abc import Callable

import numpy as np

from blindgrade.stats.calibration import likeliest
from blindgrade.stats.clusters import Floats, Mask
from grading.results.exports.columns import Cell, Columns, Sheet, listed, sheet
from grading.results.exports.shared import standing
from grading.results.grades import LOSS, TIE, WIN
from grading.results.groups import groups_by
from grading.results.loading import Results
from grading.results.trust.fit import Fit
from grading.results.trust.verdicts import Trust

_OUTCOMES = LOSS, TIE, WIN


def table(results: Results, by: str) -> Sheet:
    trust = Trust.of(results)
    items, comparisons, experts = trust.items, trust.automated.comparisons, trust.experts
    names = [system.name for system in trust.automated.systems]
    tasks = groups_by(trust.automated, "task")
    task = tasks.number(comparisons.version_id[items.comparison])
    sides = comparisons.system[items.comparison]
    sample, other_sample = (
        comparisons.sample[items.comparison, (sides == one[:, None]).argmax(axis=1)]
        for one in (items.system, items.opponent)
    )
    chances, is_judged = Fit(trust).model.chances, trust.combined.has
    is_fitted = is_judged & (chances is not None)
    chances = np.zeros((len(items), 3)) if chances is None else chances
    fitted = likeliest(chances).argmax(axis=1)

    def known(values: Floats, where: Mask) -> Callable[[int], Cell]:
        return lambda row: float(values[row]) if where[row] else None

    columns: Columns[int] = {
        "task_id": lambda row: tasks.labels[task[row]],
        "system": lambda row: names[items.system[row]],
        "sample": lambda row: int(sample[row]),
        "opponent": lambda row: names[items.opponent[row]],
        "opponent_sample": lambda row: int(other_sample[row]),
        "outcome": lambda row: _outcome(trust.combined.means[row]),
        "judges": lambda row: sum(bool(one.has[row]) for one in trust.members),
        "judge_outcomes": lambda row: listed(
            f"{one.name}: {_outcome(one.means[row])}" for one in trust.members if one.has[row]
        ),
        "expert_score": known(experts.means, experts.has),
        "fitted_outcome": lambda row: _OUTCOMES[fitted[row]] if is_fitted[row] else "",
        **{
            f"fitted_{name}_chance": known(chances[:, place], is_fitted)
            for place, name in reversed(list(enumerate(_OUTCOMES)))
        },
        **standing(trust.automated),
    }
    order = np.lexsort((other_sample, sample, items.opponent, items.system, task))
    return sheet(columns, order[is_judged[order]].tolist())


def _outcome(score: float) -> str:
    return _OUTCOMES[int(np.sign(round(score - 0.5, 9))) + 1]
