"""Win rates from the judges' verdicts on all tasks, corrected by the experts' on a sample."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from blindgrade import stats
from blindgrade.stats.clusters import Clusters, Floats, Integers
from blindgrade.stats.corrections import FEWEST_CHECKED
from blindgrade.stats.means import task_weights
from blindgrade.stats.sampled_rates import MOST_UNGRADED
from grading.results.caveats import in_a_list
from grading.results.figures.rates import Rates
from grading.results.groups import groups_by
from grading.results.loading.pairs import Pairs
from grading.results.looks import is_sample_sized_after_a_look
from grading.results.trust.verdicts import Trust, Votes
from grading.studies.expert_sample import Sample, sample_in
from grading.studies.wording import counted

FEWEST_TRIED = 0.9
"""The share of tasks that each judge must have tried, both in the sample and outside it."""
_IMPORTED = (
    "The experts’ votes were imported, so it is not known that their tasks were drawn at random."
)
_NO_SAMPLE = (
    "The experts were not kept to a random sample. Which tasks they reached depends on their "
    "occupations and their pace, and a correction from those could be biased."
)


@dataclass(frozen=True)
class Corrected:
    system: str
    tasks: int
    expert_tasks: int
    by_judges: Rates
    by_experts: Rates
    """From all their grades, in the sample or not."""
    win: stats.SampledRate | None = None
    win_or_tie: stats.SampledRate | None = None
    why_not: str = ""
    is_sized_after_a_look: bool = False
    excluded_drawn: int = 0
    """Sampled tasks that have no comparison of the system left."""

    @property
    def note(self) -> str:
        if not self.win:
            return self.why_not
        notes = {
            f"With no expert’s verdict on {counted(self.win.ungraded_tasks, 'sampled task')}, the "
            "interval allows for any verdict there.": self.win.ungraded_tasks,
            "The interval holds for these experts only.": not self.win.allows_for_graders,
            "The sample’s size was set after the experts’ results had been looked at, and the "
            "interval does not allow for that choice.": self.is_sized_after_a_look,
            f"Excluded tasks: {self.excluded_drawn:,} in the sample. If grading brought that "
            "about, the sample is no longer like the other tasks.": self.excluded_drawn,
        }
        return " ".join(note for note, applies in notes.items() if applies)


def corrected_rates(trust: Trust) -> list[Corrected]:
    """For each system that the judges have compared with the baseline."""
    sample = None if trust.study.is_imported else sample_in(trust.study)
    baseline = len(trust.automated.systems) - 1
    met = trust.items.system[trust.items.opponent == baseline]
    is_late = sample is not None and is_sample_sized_after_a_look(trust.study)
    return [_System(trust, place).corrected(sample, is_late) for place in np.unique(met).tolist()]


def notes_on(rates: list[Corrected]) -> list[tuple[str, str]]:
    """Each note once, after the systems that it is about."""
    systems: dict[tuple[bool, str], list[str]] = {}
    for row in rates:
        systems.setdefault((row.win is not None, row.note), []).append(row.system)
    return [
        (f"{'' if has_rate else 'No corrected rate for '}{in_a_list(names, most=12)}", note)
        for (has_rate, note), names in systems.items()
        if note
    ]


class _System:
    def __init__(self, trust: Trust, place: int) -> None:
        self._trust, self._place = trust, place
        results, judge, items = trust.automated, trust.combined, trust.items
        self._name, baseline = results.systems[place].name, len(results.systems) - 1
        self._is_own = (items.system == place) & (items.opponent == baseline)
        rows = self._is_own[judge.item]
        self._scores, self._items = judge.score[rows], items[judge.item[rows]]
        names = [one.name for one in trust.people.systems]
        theirs = trust.people.against_baseline
        own = names.index(self._name) if self._name in names else -1
        self._experts: Pairs = theirs[theirs.system == own]
        comparisons = results.comparisons
        has_own, has_baseline = (
            (comparisons.system == one).any(axis=1) for one in (place, baseline)
        )
        planned = has_own & has_baseline
        self._comparisons = np.flatnonzero(planned & ~comparisons.is_excluded)
        self._graded = set(self._experts.task_id.tolist())
        self._tasks = self._graded | set(comparisons.task_id[self._comparisons].tolist())
        self._excluded = set(comparisons.task_id[planned].tolist()) - self._tasks

    def corrected(self, sample: Sample | None, is_sized_after_a_look: bool) -> Corrected:
        drawn = self._tasks & sample.task_ids if sample else None
        why_not = self._why_no_sample(drawn) or self._why_not_judged(drawn or set())
        rates = [
            None if why_not else self._rate(drawn or set(), lowest_counted)
            for lowest_counted in (1, 0.5)
        ]
        return Corrected(
            self._name,
            len(self._tasks),
            len(self._graded),
            Rates.of_scores(self._scores, self._items.task_id, self._items.sample, None),
            Rates.of(self._experts),
            rates[0],
            rates[1],
            why_not,
            is_sized_after_a_look,
            len(self._excluded & sample.task_ids) if sample else 0,
        )

    def _rate(self, drawn: set[int], lowest_counted: float) -> stats.SampledRate:
        counts = (self._scores >= lowest_counted).astype(np.float64)
        judged = _task_means(counts, self._items.task_id, self._items.sample)
        # Any one guess for the tasks that the judges could not grade leaves the estimate unbiased.
        usual = float(np.mean(list(judged.values()))) if judged else 0.0
        return stats.sampled_rate(
            (self._experts.score >= lowest_counted).astype(np.float64),
            tasks=self._experts.task_id.tolist(),
            samples=self._experts.sample,
            graders=self._experts.grader_id,
            automated={task: judged.get(task, usual) for task in sorted(self._tasks)},
            drawn=drawn,
        )

    def _why_no_sample(self, drawn: set[int] | None) -> str:
        if min(len(self._tasks - one) for one in (self._graded, drawn or set())) < 2:
            return "The experts have nearly every task, so use their own rate."
        if drawn is None and len(self._graded) < FEWEST_CHECKED:
            return (
                f"The experts graded {len(self._graded)} of its tasks, and a correction needs a "
                f"random sample of at least {FEWEST_CHECKED}."
            )
        if drawn is None:
            return _IMPORTED if self._trust.study.is_imported else _NO_SAMPLE
        if len(drawn) < FEWEST_CHECKED:
            return (
                f"The sample holds {len(drawn)} of its tasks, and a correction needs at least "
                f"{FEWEST_CHECKED}. Draw a larger sample."
            )
        waiting = drawn - self._graded
        needed = max(FEWEST_CHECKED, len(drawn) - int(MOST_UNGRADED * len(drawn)))
        if len(drawn) - len(waiting) < needed:
            return (
                f"The experts have graded {len(drawn) - len(waiting):,} of its {len(drawn):,} "
                f"sampled tasks, and a correction needs {needed:,}.{self._occupations_of(waiting)}"
            )
        return ""

    def _occupations_of(self, task_ids: set[int]) -> str:
        comparisons = self._trust.automated.comparisons
        rows = self._comparisons[np.isin(comparisons.task_id[self._comparisons], list(task_ids))]
        groups = groups_by(self._trust.automated, "occupation")
        numbers = groups.number(np.unique(comparisons.version_id[rows])).tolist()
        titles = [groups.labels[one] for one, _ in Counter(numbers).most_common()]
        return f" The rest are for {in_a_list(titles)}." if all(titles) else ""

    def _why_not_judged(self, drawn: set[int]) -> str:
        """The correction holds only if the same judges decide inside the sample and outside it."""
        members = self._trust.members
        for judge in members:
            tried = self._tried_by(judge)
            parts = drawn, self._tasks - drawn
            if any(len(part & tried) < FEWEST_TRIED * len(part) for part in parts):
                mend = ", or choose another judge alone" if len(members) > 1 else ""
                return (
                    f"{judge.name} has tried {len(tried):,} of the {len(self._tasks):,} tasks, and "
                    f"a correction needs {FEWEST_TRIED:.0%} both of the sample and of the rest. "
                    f"Have it grade the others{mend}."
                )
        return ""

    def _tried_by(self, judge: Votes) -> set[int]:
        trust, assessments = self._trust, self._trust.assessments
        comparisons = trust.automated.comparisons
        ungradable = assessments.is_ungradable & assessments.by(judge.judge_ids)
        is_ungradable = np.isin(comparisons.ids, assessments.comparison_id[ungradable])
        rows = self._comparisons[is_ungradable[self._comparisons]]
        judged = trust.items.task_id[self._is_own & judge.has]
        return {*judged.tolist(), *comparisons.task_id[rows].tolist()}


def _task_means(scores: Floats, tasks: Integers, samples: Integers) -> dict[int, float]:
    by_task = Clusters(tasks)
    means = by_task.sums(scores * task_weights(by_task, samples)).clip(0, 1)
    return dict(zip(np.unique(tasks).tolist(), means.tolist(), strict=True))
