"""The results in sentences. Each claims only what an interval or a corrected test supports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from blindgrade.stats import Difference
from grading.results.caveats import in_a_list, with_interval
from grading.results.figures.rates import Rates
from grading.results.win_rates import Record
from grading.studies.wording import counted


class Standing(Enum):
    BETTER = "was judged better than {baseline} more often than not"
    AS_GOOD = "was judged at least as good as {baseline} more often than not"
    WORSE = "was judged worse than {baseline} more often than not"
    UNSETTLED = "won or tied against {baseline} at a rate that this evidence cannot tell from 50%"
    ONE_TASK = "was graded against {baseline} on one task only, which supports no finding"
    UNGRADED = "has no verdict against {baseline} that counts"


@dataclass(frozen=True)
class Finding:
    system: str
    claim: str
    """It follows the system's name."""
    evidence: str


def standing_of(rates: Rates) -> Standing:
    win, either = rates.win, rates.win_or_tie
    if win.low is None or either.low is None or either.high is None:
        return Standing.ONE_TASK if win.tasks else Standing.UNGRADED
    if win.low > 0.5:
        return Standing.BETTER
    if either.low > 0.5:
        return Standing.AS_GOOD
    return Standing.WORSE if either.high < 0.5 else Standing.UNSETTLED


def finding_on(record: Record) -> Finding:
    claim = standing_of(record.rates).value.format(baseline=record.baseline)
    return Finding(record.system, f"{claim}.", " ".join(_evidence(record)))


def _evidence(record: Record) -> Iterator[str]:
    rates = record.rates
    if not rates.win.tasks:
        return
    yield (
        f"It won {with_interval(rates.win)} and won or tied {with_interval(rates.win_or_tie)}, "
        f"over {counted(rates.win.tasks, 'task')} and {counted(record.graders, 'grader')}."
    )
    if record.rests_on_one_grader:
        yield "One grader did all or nearly all the work, so this holds for that grader only."
    if rates.win.low is None:
        return
    checks = [
        (record.has_gaps, record.if_losses, "if missing and excluded work counts as lost"),
        (record.excluded.grades > 0, record.with_excluded, "if the excluded verdicts count"),
    ]
    for applies, other, condition in checks:
        if applies:
            holds = standing_of(other) == standing_of(rates)
            yield (
                f"The finding {'is the same' if holds else 'changes'} {condition}: "
                f"wins or ties are then {with_interval(other.win_or_tie)}."
            )


def differences_in_words(found: Sequence[Difference], baseline: str) -> list[str]:
    """Of differences that have the system that is ahead first."""
    if not (tested := [one for one in found if one.p_holm is not None]):
        return ["No two systems share enough graded tasks to be compared."] if found else []
    behind: dict[str, list[str]] = {}
    for one in tested:
        if one.significant:
            behind.setdefault(str(one.system), []).append(str(one.other))
    sentences = [
        f"{system} did better against {baseline} than {in_a_list(others)} did."
        for system, others in behind.items()
    ]
    if unclear := sum(not one.significant for one in tested):
        some = f"In {unclear:,} of the {len(tested):,} pairs of systems tested, the gap"
        gap = "The gap between the two systems tested" if len(tested) == 1 else some
        sentences.append(f"{gap} could be chance. That does not show that they are alike.")
    if any(one.significant and not one.allows_for_graders for one in tested):
        sentences.append("Where one grader did nearly all the work, a gap holds for them only.")
    return sentences
