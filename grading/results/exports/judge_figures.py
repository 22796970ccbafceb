"""The tables that set automated judges beside the experts."""

from collections.abc import Callable
from typing import Any

from blindgrade.stats import Contrast, Interval, SampledRate
from grading.results.exports.columns import Cell, Columns, Sheet, listed, sheet
from grading.results.exports.shared import standing, with_bounds, with_rates
from grading.results.groups import breakdown_named
from grading.results.loading import Results
from grading.results.trust.agreement import JudgeAgreement, judge_agreements
from grading.results.trust.conduct import Conduct, Work, conduct_of
from grading.results.trust.corrected import Corrected, corrected_rates
from grading.results.trust.fit import Fit
from grading.results.trust.habits import Lean, LengthPreference, leans, length_preferences
from grading.results.trust.reasons import LabelledReason, labelled_reasons
from grading.results.trust.verdicts import Trust

_NONE = Interval(None)
_JUDGE: Columns[Any] = {
    "judge": lambda row: row.judge.name,
    "is_panel": lambda row: row.judge.is_panel,
    "older_prompt": lambda row: row.judge.is_outdated,
}


def agreement_table(results: Results, by: str) -> Sheet:
    trust = Trust.of(results)
    group: Columns[JudgeAgreement] = {}
    if by:
        group = {breakdown_named(by).column: lambda row: row.group}
    columns: Columns[JudgeAgreement] = {
        **_JUDGE,
        **group,
        "tasks": lambda row: row.pooled.tasks,
        "items": lambda row: row.comparisons,
        "pairs": lambda row: row.pooled.pairs,
        **with_bounds("exact", lambda row: row.pooled.exact),
        **with_bounds("graded", lambda row: row.pooled.graded),
        **with_bounds("kappa", lambda row: row.pooled.kappa or _NONE),
        "commonest_verdict_exact": lambda row: row.commonest,
        "matched_tasks": lambda row: row.matched.exact.gap.tasks,
        "matched_items": lambda row: row.matched.exact.gap.count,
        **_contrast("matched_exact", lambda row: row.matched.exact),
        **_contrast("matched_graded", lambda row: row.matched.graded),
        "pairs_without_ties": lambda row: row.pooled_without_ties.pairs,
        "exact_without_ties": lambda row: row.pooled_without_ties.exact.value,
        "expert_pairs": lambda row: row.experts_pooled.pairs,
        "expert_exact": lambda row: row.experts_pooled.exact.value,
        "expert_graded": lambda row: row.experts_pooled.graded.value,
        "expert_pairs_without_ties": lambda row: row.experts_without_ties.pairs,
        "expert_exact_without_ties": lambda row: row.experts_without_ties.exact.value,
        "note": lambda row: row.finding,
        **standing(trust.automated),
    }
    return sheet(columns, judge_agreements(trust, by))


def judges_table(results: Results, by: str) -> Sheet:
    def of_work(cell: Callable[[Work], Cell]) -> Callable[[Conduct], Cell]:
        return lambda row: cell(row.work) if row.work else None

    trust = Trust.of(results)
    columns: Columns[Conduct] = {
        "judge": lambda row: row.name,
        "older_prompt": lambda row: row.is_outdated,
        "judged": lambda row: row.judged,
        "ungradable": of_work(lambda work: work.ungradable),
        "failed": of_work(lambda work: work.failed),
        "pending": of_work(lambda work: work.pending),
        "cut": of_work(lambda work: work.cut),
        "flagged": of_work(lambda work: work.flagged),
        "order_flips": lambda row: row.flips,
        **with_bounds("flip_rate", lambda row: row.flip_rate),
        "cost": of_work(lambda work: _as_float(work.spend.cost)),
        "known_cost": of_work(lambda work: float(work.spend.known_cost)),
        "cost_per_verdict": of_work(lambda work: _as_float(work.cost_each)),
        "input_tokens": of_work(lambda work: work.spend.tokens_in),
        "output_tokens": of_work(lambda work: work.spend.tokens_out),
        "median_seconds": of_work(lambda work: work.median_seconds),
        "own_family": lambda row: listed(row.own_family),
        "note": lambda row: row.note,
        **standing(trust.automated),
    }
    return sheet(columns, conduct_of(trust))


def length_table(results: Results, by: str) -> Sheet:
    trust = Trust.of(results)
    columns: Columns[LengthPreference] = {
        **_JUDGE,
        "items": lambda row: row.overall.count,
        **with_bounds("longer_wins", lambda row: row.overall),
        "matched_items": lambda row: row.shared.gap.count,
        **_contrast("matched_longer_wins", lambda row: row.shared),
        "note": lambda row: row.overall.reason or row.shared.gap.reason or "",
        **standing(trust.automated),
    }
    return sheet(columns, length_preferences(trust))


def leans_table(results: Results, by: str) -> Sheet:
    trust = Trust.of(results)
    columns: Columns[Lean] = {
        **_JUDGE,
        "system": lambda row: row.system,
        "is_own_family": lambda row: row.is_own_family,
        "tasks": lambda row: row.scores.gap.tasks,
        "items": lambda row: row.scores.gap.count,
        **_contrast("score", lambda row: row.scores),
        "note": lambda row: row.scores.gap.reason or "",
        **standing(trust.automated),
    }
    return sheet(columns, leans(trust))


def fit_table(results: Results, by: str) -> Sheet:
    """With too little data it has one row, whose note says so."""
    trust = Trust.of(results)
    fit = Fit(trust)
    columns: Columns[Any] = {
        "predictor": lambda row: row.name,
        "kind": lambda row: row.kind,
        "tasks": lambda row: row.exact.tasks,
        "items": lambda row: row.exact.count,
        **with_bounds("held_out_exact", lambda row: row.exact),
        **with_bounds("held_out_graded", lambda row: row.graded),
        **with_bounds("held_out_brier", lambda row: row.brier),
        **with_bounds("fitted_gain", lambda row: row.gain.gap if row.gain else _NONE),
        "note": lambda row: "" if row.gain else fit.finding,
        **standing(trust.automated),
    }
    return sheet(columns, fit.predictors or [fit.unfitted])


def corrected_table(results: Results, by: str) -> Sheet:
    trust = Trust.of(results)

    def corrected(name: str, of: Callable[[Corrected], SampledRate | None]) -> Columns[Corrected]:
        def part(field: str) -> Callable[[Corrected], Cell]:
            return lambda row: getattr(of(row), field, None)

        ends = {"": "rate", "_low": "low", "_high": "high", "_weight": "weight"}
        return {f"corrected_{name}{end}": part(field) for end, field in ends.items()}

    columns: Columns[Corrected] = {
        "system": lambda row: row.system,
        "baseline": lambda row: trust.automated.baseline.name,
        "judge": lambda row: trust.combined.name,
        "is_panel": lambda row: trust.combined.is_panel,
        "tasks": lambda row: row.tasks,
        "expert_tasks": lambda row: row.expert_tasks,
        "graded_sample_tasks": lambda row: row.win.checked_tasks if row.win else None,
        "ungraded_sample_tasks": lambda row: row.win.ungraded_tasks if row.win else None,
        **corrected("win_rate", lambda row: row.win),
        **corrected("win_or_tie_rate", lambda row: row.win_or_tie),
        "interval_allows_for_graders": lambda row: row.win.allows_for_graders if row.win else None,
        **with_rates("judge_", lambda row: row.by_judges),
        **with_rates("expert_", lambda row: row.by_experts),
        "method": lambda row: "PPI++" if row.win else "",
        "note": lambda row: row.note,
        **standing(trust.automated),
    }
    return sheet(columns, corrected_rates(trust))


def labelled_table(results: Results, by: str) -> Sheet:
    people = Trust.of(results).people
    columns: Columns[LabelledReason] = {
        "labelled_by_model": lambda row: row.sorter,
        "system": lambda row: row.system,
        "reason": lambda row: row.reason,
        "model_labelled_count": lambda row: row.count,
        "sorted_losses": lambda row: row.sorted_losses,
        "losses": lambda row: row.losses,
        **with_bounds("model_labelled_share", lambda row: row.by_model),
        **with_bounds("grader_tagged_share", lambda row: row.by_graders),
        **with_bounds("same_answer", lambda row: row.alike),
        "note": lambda row: row.by_model.reason or row.by_graders.reason or "",
        **standing(people),
    }
    return sheet(columns, labelled_reasons(people))


def _as_float(amount: Any) -> float | None:
    return None if amount is None else float(amount)


def _contrast(name: str, of: Callable[[Any], Contrast]) -> Columns[Any]:
    return {
        **with_bounds(f"{name}_judge", lambda row: of(row).first),
        **with_bounds(f"{name}_experts", lambda row: of(row).second),
        **with_bounds(f"{name}_gap", lambda row: of(row).gap),
    }
