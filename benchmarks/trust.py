"""How often the trust page's 95% intervals hold the truth, in simulated studies.

Run it as `python -m benchmarks.trust`. It prints the tables in docs/trust.md. With `--pages` it
times the trust pages instead, on SQLite or in the empty database that DATABASE_URL names.
"""

import argparse
import os
from dataclasses import dataclass, replace
from importlib import import_module
from tempfile import TemporaryDirectory

import django
import numpy as np
from scipy.special import ndtr

from benchmarks.coverage import (
    GRADE,
    SAMPLE,
    TASK,
    TIE_FROM,
    WIN_FROM,
    Table,
    print_table,
    summarize,
)
from blindgrade import stats
from blindgrade.stats.calibration import REFITTED, likeliest
from blindgrade.stats.clusters import Floats, Integers

POOL = 10


@dataclass(frozen=True)
class Design:
    """One system against the baseline, with one sample of each task."""

    name: str
    drawn: int = 40
    tasks: int = 220
    experts: int = 1
    """For each comparison."""
    ability: float = 0
    leniency: float = 0
    expert_noise: float = GRADE
    judge_noise: float = GRADE
    judge_bias: float = 0.3
    hardest_skipped: float = 0
    """The share of all tasks that no expert takes."""

    @property
    def true_rate(self) -> float:
        spread = (TASK + SAMPLE + self.expert_noise) ** 0.5
        return float(ndtr((self.ability - WIN_FROM) / spread))


DESIGNS = (
    Design("As noisy as an expert"),
    Design("As noisy as an expert", drawn=80),
    Design("The same; three experts each", experts=3),
    Design("The same; experts differ in leniency", experts=3, leniency=0.1),
    Design("The same; a weak system", ability=-0.9),
    Design("The same; experts skip the hardest 5%", drawn=60, hardest_skipped=0.05),
    Design("Nearly random", judge_noise=25),
    Design("Nearly always right", expert_noise=0.01, judge_noise=0.01, judge_bias=0.05),
)


@dataclass(frozen=True)
class Study:
    quality: Floats
    judge: Floats
    experts: Floats
    graders: Integers
    """The last two have a column for each expert of a comparison."""


def draw(design: Design, random: np.random.Generator) -> Study:
    quality = random.normal(design.ability, (TASK + SAMPLE) ** 0.5, design.tasks)
    graders = random.random((design.tasks, POOL)).argsort()[:, : design.experts]
    by_experts = (
        quality[:, None]
        + random.normal(0, design.leniency**0.5, POOL)[graders]
        + random.normal(0, (design.expert_noise - design.leniency) ** 0.5, graders.shape)
    )
    by_judge = quality + random.normal(design.judge_bias, design.judge_noise**0.5, design.tasks)
    judge, experts = (np.digitize(one, [TIE_FROM, WIN_FROM]) / 2 for one in (by_judge, by_experts))
    return Study(quality, judge, experts, graders)


def simulate_rates(
    design: Design, random: np.random.Generator
) -> tuple[stats.Estimate, stats.Estimate, stats.CorrectedRate, stats.SampledRate]:
    """The rate of wins: by the judge, by the experts, by plain PPI++ and as the page gives it."""
    study = draw(design, random)
    is_taken = study.quality >= np.quantile(study.quality, design.hardest_skipped)
    graded = np.flatnonzero(is_taken[: design.drawn])
    wins, guessed = (study.experts[graded] // 1), study.judge // 1
    tasks, graders = np.repeat(graded, design.experts), study.graders[graded].ravel()
    means = np.full(design.tasks, np.nan)
    means[graded] = wins.mean(axis=1)
    return (
        stats.win_rate(guessed, tasks=np.arange(design.tasks)),
        stats.win_rate(wins.ravel(), tasks=tasks, graders=graders),
        stats.corrected_rate(guessed, experts=means),
        stats.sampled_rate(
            wins.ravel(),
            tasks=tasks,
            graders=graders,
            automated=dict(enumerate(guessed.tolist())),
            drawn=range(design.drawn),
        ),
    )


def simulate_gap(design: Design, random: np.random.Generator) -> stats.JudgeAgreement:
    study = draw(design, random)
    graders = np.column_stack([np.full(design.tasks, POOL), study.graders]).ravel()
    return stats.judge_agreement(
        np.column_stack([study.judge, study.experts]).ravel(),
        tasks=np.repeat(np.arange(design.tasks), design.experts + 1),
        graders=graders,
        automated=graders == POOL,
    )


def fit_coverage(design: Design, studies: int) -> Floats:
    """How often the intervals of the fit's same verdicts, and of its lead over the judge, held
    what those same predictions would score with new experts. The rows are plain and as shown."""
    random, tasks = np.random.default_rng(0), np.arange(design.tasks)
    judge, experts = _verdicts(draw(replace(design, tasks=200_000), random))
    chances = (judge.T @ experts) / judge.sum(axis=0)[:, None]
    held = np.zeros((2, 2))
    for _ in range(studies):
        judge, experts = _verdicts(draw(design, random))
        signals = {"baseline": np.ones(design.tasks), "judge": judge[:, 2] - judge[:, 0]}
        losses, ties, wins = experts.T
        model = stats.calibrate(signals, losses=losses, ties=ties, wins=wins, tasks=tasks)
        assert model.chances is not None
        said = np.stack([likeliest(model.chances), judge])
        ours, theirs = (said * experts).sum(axis=2)
        truth, judges_truth = (said * (judge @ chances)).sum(axis=2).mean(axis=1)
        for row, confidence in zip(held, (0.95, REFITTED), strict=True):
            found = stats.contrast(ours, theirs, tasks=tasks, confidence=confidence)
            row += _holds(found.first, truth), _holds(found.gap, truth - judges_truth)
    return held / studies


def _verdicts(study: Study) -> tuple[Floats, Floats]:
    judge, expert = (np.eye(3)[(2 * one).astype(int)] for one in (study.judge, study.experts[:, 0]))
    return judge, expert


def _holds(interval: stats.Interval, truth: float) -> bool:
    """A fit that repeats the judge has no interval for its lead, and claims nothing."""
    return interval.low is None or interval.high is None or interval.low <= truth <= interval.high


def _rates(studies: int) -> Table:
    yield "Judge", "Drawn", "Judge alone", "Experts alone", "Plain PPI++", "Corrected, as shown"
    for design in DESIGNS:
        random = np.random.default_rng(0)
        found = zip(*(simulate_rates(design, random) for _ in range(studies)), strict=True)
        yield design.name, design.drawn, *(summarize(one, design.true_rate) for one in found)


def _gaps(studies: int) -> Table:
    yield "Tasks", "Experts each", "Gap in same verdicts", "Gap with half credit"
    endless = simulate_gap(Design("", tasks=200_000, experts=3), np.random.default_rng(1))
    for tasks, experts in (20, 2), (44, 3), (220, 2):
        random = np.random.default_rng(0)
        design = Design("", tasks=tasks, experts=experts)
        found = [simulate_gap(design, random) for _ in range(studies)]
        cells = [
            summarize([getattr(one, name).gap for one in found], getattr(endless, name).gap.value)
            for name in ("exact", "graded")
        ]
        yield tasks, experts, *cells


def _fits(studies: int) -> Table:
    yield "Judge", "Tasks", "Same verdicts, plain", "As shown", "Lead, plain", "As shown"
    for design in DESIGNS[0], DESIGNS[-2]:
        for tasks in 40, 220:
            held = fit_coverage(replace(design, tasks=tasks), studies)
            yield design.name, tasks, *(f"{one:.1%}" for one in held.T.ravel())


def _time_pages(judgments: int, repeats: int) -> None:
    with TemporaryDirectory() as folder:
        os.environ["BLINDGRADE_HOME"] = f"{folder}/home"
        os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
        django.setup()
        # It imports models, which Django allows only now.
        import_module("benchmarks.trust_pages").run(judgments, repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000, help="simulated studies per row")
    parser.add_argument("--pages", action="store_true", help="time the pages")
    parser.add_argument("--judgments", type=int, default=100_000, help="of each kind, for --pages")
    parser.add_argument("--repeats", type=int, default=3, help="requests for each page")
    options = parser.parse_args()
    if options.pages:
        _time_pages(options.judgments, options.repeats)
        return
    for table in (_rates, _gaps, _fits):
        print_table(table(options.studies))


if __name__ == "__main__":
    main()
