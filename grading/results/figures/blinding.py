"""Whether graders could tell which deliverable a person made, and how they voted when they did."""

from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

import numpy as np
from django.db.models import Value
from django.db.models.functions import Coalesce

from blindgrade import stats
from blindgrade.stats.clusters import Mask
from grading.models import Guess
from grading.results.figures.rates import Rates
from grading.results.loading import Results
from grading.results.loading.pairs import Pairs
from grading.results.loading.reading import NONE, or_none, seconds_between
from tasks.sources.models import System

LATE_AFTER = timedelta(minutes=10)
"""The question follows the verdict at once. A grader who puts it off can have seen more of the
baseline's work by then, or have forgotten this."""


@dataclass(frozen=True)
class Guessed:
    system: str
    """Empty for all of them together."""
    right: int
    wrong: int
    said_none: int
    could_not_tell: int
    test: stats.Blinding
    """Of the guesses that named a deliverable. The verdicts are these graders', so the test is of
    them: allowing for others who might have graded would hide a tell behind a wide interval."""
    late: int
    """Of the guesses that named a deliverable."""
    prompt_test: stats.Blinding
    """The same test without those."""
    pairs: Pairs
    """The system's against the person."""
    guessed: tuple[Mask, ...]
    """For each judgment: whether its guess was right, wrong, or "none" or "cannot tell"."""

    @cached_property
    def when_right(self) -> Rates:
        return self._rates(0)

    @cached_property
    def when_wrong(self) -> Rates:
        return self._rates(1)

    @cached_property
    def when_unsure(self) -> Rates:
        return self._rates(2)

    def _rates(self, how: int) -> Rates:
        return Rates.of(self.pairs[self.guessed[how][self.pairs.judgment]])


def why_no_blinding_test(results: Results) -> str:
    if results.study.is_imported:
        return "These votes were not blinded here, and came with no guesses."
    if results.automated:
        return "Automated judges are not asked to guess."
    if not results.study.ask_guess:
        return "This study did not ask graders to guess."
    if not any(system.kind == System.Kind.EXPERT for system in results.systems):
        return "No deliverable in this study is known to be a person’s, so no guess can be right."
    return ""


def blinding(results: Results) -> list[Guessed]:
    """All systems together, and then each. Only judgments with a person's work in them count."""
    if why := why_no_blinding_test(results):
        no_pairs, never = results.pairs[np.zeros(0, np.intp)], np.zeros(0, np.bool_)
        test = stats.Blinding(stats.Interval(None, reason=why), reason=why)
        return [Guessed("", 0, 0, 0, 0, test, 0, test, no_pairs, (never, never, never))]
    judgments = results.judgments
    person = [system.kind for system in results.systems].index(System.Kind.EXPERT)
    found, rows = judgments.more(
        Coalesce("assignment__guess__answer", Value("")),
        or_none("assignment__guess__position"),
        seconds_between("created_at", "assignment__guess__created_at"),
    )
    answers, which = found.distinct(1)
    named = found.integers(2)[rows]
    is_late = found.integers(3)[rows] > LATE_AFTER.total_seconds()
    is_persons = judgments.system == person
    counts = is_persons.any(axis=1) & ~judgments.is_excluded
    right = ((judgments.position == named[:, None]) & is_persons).any(axis=1)
    wrong = (named != NONE) & ~right
    said_none, could_not_tell = (
        np.array([one == answer for one in answers], np.bool_)[which[rows]]
        for answer in (Guess.Answer.NONE, Guess.Answer.CANNOT_TELL)
    )
    sides = results.comparisons.sides[judgments.comparison]

    def tested(guessed: Mask) -> stats.Blinding:
        return stats.blinding_test(
            right[guessed].astype(np.float64),
            candidates=sides[guessed],
            tasks=judgments.task_id[guessed],
        )

    def row(name: str, among: Mask, pairs: Pairs) -> Guessed:
        guessed = among & (right | wrong)
        test, late = tested(guessed), int((guessed & is_late).sum())
        return Guessed(
            name,
            right=int((among & right).sum()),
            wrong=int((among & wrong).sum()),
            said_none=int((among & said_none).sum()),
            could_not_tell=int((among & could_not_tell).sum()),
            test=test,
            late=late,
            prompt_test=tested(guessed & ~is_late) if late else test,
            pairs=pairs,
            guessed=(right, wrong, said_none | could_not_tell),
        )

    pairs = _against(person, results)
    return [
        row("", counts, pairs),
        *(
            row(
                system.name,
                counts & (judgments.system == place).any(axis=1),
                pairs[pairs.system == place],
            )
            for place, system in enumerate(results.systems)
            if place != person
        ),
    ]


def _against(person: int, results: Results) -> Pairs:
    """From the other side, even where the person is not the baseline."""
    pairs = results.counted
    pairs = pairs[(pairs.system == person) | (pairs.opponent == person)]
    is_turned = pairs.system == person
    system = np.where(is_turned, pairs.opponent, pairs.system)
    return replace(
        pairs,
        system=system,
        sample=pairs.sample * len(results.systems) + system,
        score=np.where(is_turned, 1 - pairs.score, pairs.score),
    )
