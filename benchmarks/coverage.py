"""How often the 95% win-rate interval holds the true rate, in simulated studies.

Run it as `python -m benchmarks.coverage`. It prints the tables in docs/statistics.md.
"""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from blindgrade.stats import Estimate, win_rate

SAMPLES = GRADES_PER_SAMPLE = 3
# A grade is a standard normal impression cut into loss, tie and win. Shares of its variance:
TASK, SAMPLE, GRADE = 0.45, 0.15, 0.40
TIE_FROM, WIN_FROM = 0.1, 0.4
TRUE_RATE = float(ndtr(-TIE_FROM) + ndtr(-WIN_FROM)) / 2


@dataclass(frozen=True)
class Design:
    tasks: int
    graders: int
    leniency: float = 0.1  # the part of GRADE that stays with the grader
    occupations: int = 1  # each has its own tasks and its own graders
    uneven: bool = False  # the k-th grader is 1/k² as likely to take a seat

    def describe(self) -> str:
        traits = ["differ" if self.leniency else "alike"]
        if self.occupations > 1:
            traits.append(f"in {self.occupations} occupations")
        if self.uneven:
            traits.append("uneven workloads")
        return ", ".join(traits)


DESIGNS = (
    *(Design(tasks, 10, leniency=0) for tasks in (5, 20, 44, 220)),
    *(Design(tasks, graders) for tasks in (5, 44, 220) for graders in (3, 10)),
    Design(220, 30),
    Design(220, 10, uneven=True),
    Design(220, 132, occupations=44),
)

# The systems in a ranking, the baseline first: how good each is, and its samples of a task.
RANKED_MEANS, RANKED_SAMPLES = (0.0, -0.35, -0.7, 0.2), (1, 2, 3, 1)
TIER = 0.75  # impressions in the same step of this width tie
RANKING_DESIGNS = (
    *(Design(tasks, 10, leniency=0) for tasks in (5, 44, 220)),
    *(Design(tasks, graders) for tasks in (44, 220) for graders in (3, 10)),
    Design(220, 30),
)


def simulate(design: Design, random: np.random.Generator) -> tuple[Estimate, Estimate]:
    """One study's estimate from tasks alone, and with graders allowed for."""
    sample_count = design.tasks * SAMPLES
    samples = np.repeat(np.arange(sample_count), GRADES_PER_SAMPLE)
    tasks = samples // SAMPLES
    pool = design.graders // design.occupations
    keenness = np.arange(1, pool + 1) ** 2.0 if design.uneven else np.ones(pool)
    arrivals = random.exponential(size=(sample_count, pool)) * keenness
    graders = arrivals.argsort()[:, :GRADES_PER_SAMPLE].ravel() + tasks % design.occupations * pool
    impressions = (
        random.normal(0, TASK**0.5, design.tasks)[tasks]
        + random.normal(0, SAMPLE**0.5, sample_count)[samples]
        + random.normal(0, design.leniency**0.5, design.graders)[graders]
        + random.normal(0, (GRADE - design.leniency) ** 0.5, len(samples))
    )
    scores = (np.digitize(impressions, [TIE_FROM, WIN_FROM]) / 2).tolist()
    task_ids, sample_ids = tasks.tolist(), samples.tolist()
    return (
        win_rate(scores, tasks=task_ids, samples=sample_ids),
        win_rate(scores, tasks=task_ids, samples=sample_ids, graders=graders.tolist()),
    )


def simulate_rankings(design: Design, random: np.random.Generator) -> tuple[Estimate, Estimate]:
    """The second system's wins against the baseline, and against the third system.

    A system with fewer samples than there are rankings of a task shows them again, in turn. A
    grader's lean is here a taste for each system's style, since leniency cancels in a ranking.
    """
    turns, systems = max(RANKED_SAMPLES), np.arange(len(RANKED_MEANS))
    rankings = np.repeat(np.arange(design.tasks * turns), GRADES_PER_SAMPLE)
    tasks = rankings // turns
    samples = (rankings % turns)[:, None] % RANKED_SAMPLES
    arrivals = random.random((design.tasks * turns, design.graders))
    graders = arrivals.argsort()[:, :GRADES_PER_SAMPLE].ravel()
    of_sample = random.normal(0, SAMPLE**0.5, (design.tasks, len(systems), turns))
    impressions = (
        np.array(RANKED_MEANS)
        + random.normal(0, TASK**0.5, (design.tasks, len(systems)))[tasks]
        + of_sample[tasks[:, None], systems, samples]
        + random.normal(0, design.leniency**0.5, (design.graders, len(systems)))[graders]
        + random.normal(0, (GRADE - design.leniency) ** 0.5, samples.shape)
    )
    tiers = np.floor(impressions / TIER)

    def against(other: int) -> Estimate:
        return win_rate(
            (tiers[:, 1] > tiers[:, other]).astype(float).tolist(),
            tasks=tasks.tolist(),
            samples=(samples[:, 1] * turns + samples[:, other]).tolist(),
            graders=graders.tolist(),
        )

    return against(0), against(2)


def true_ranking_rate(other: int) -> float:
    """How often the second system lands in a higher tier than this one."""
    edges = np.arange(-20, 21) * TIER
    in_tier = np.diff(ndtr(edges - RANKED_MEANS[1]))
    return float(in_tier @ ndtr(edges[:-1] - RANKED_MEANS[other]))


def summarize(estimates: tuple[Estimate, ...], true_rate: float = TRUE_RATE) -> str:
    low, high = np.array([(estimate.low, estimate.high) for estimate in estimates]).T
    covered = np.mean((low <= true_rate) & (high >= true_rate))
    return f"{covered:.1%} (±{np.median(high - low) * 50:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000, help="simulated studies per row")
    parser.add_argument("--only", choices=["pairs", "rankings"], help="print one of the tables")
    options = parser.parse_args()
    if options.only != "rankings":
        _print_pairs(options.studies)
    if not options.only:
        print()
    if options.only != "pairs":
        _print_rankings(options.studies)


def _print_rankings(studies: int) -> None:
    print("| Tasks | Graders | Graders' tastes | Against the baseline | Between two systems |")
    print("|---|---|---|---|---|")
    for design in RANKING_DESIGNS:
        random = np.random.default_rng(0)
        estimates = zip(*(simulate_rankings(design, random) for _ in range(studies)), strict=True)
        covered = map(summarize, estimates, [true_ranking_rate(0), true_ranking_rate(2)])
        cells = design.tasks, design.graders, design.describe(), *covered
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def _print_pairs(studies: int) -> None:
    print("| Tasks | Graders | Graders' leniency | Tasks alone | Tasks and graders |")
    print("|---|---|---|---|---|")
    for design in DESIGNS:
        random = np.random.default_rng(0)
        alone, both = zip(*(simulate(design, random) for _ in range(studies)), strict=True)
        cells = design.tasks, design.graders, design.describe(), summarize(alone), summarize(both)
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
