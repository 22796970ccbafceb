"""How often the 95% win-rate interval holds the true rate, in simulated studies.

Run it as `python -m benchmarks.coverage`. It prints the table in docs/statistics.md.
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


def summarize(estimates: tuple[Estimate, ...]) -> str:
    low, high = np.array([(estimate.low, estimate.high) for estimate in estimates]).T
    covered = np.mean((low <= TRUE_RATE) & (high >= TRUE_RATE))
    return f"{covered:.1%} (±{np.median(high - low) * 50:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000, help="simulated studies per row")
    studies = parser.parse_args().studies
    print("| Tasks | Graders | Graders' leniency | Tasks alone | Tasks and graders |")
    print("|---|---|---|---|---|")
    for design in DESIGNS:
        random = np.random.default_rng(0)
        alone, both = zip(*(simulate(design, random) for _ in range(studies)), strict=True)
        cells = design.tasks, design.graders, design.describe(), summarize(alone), summarize(both)
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
