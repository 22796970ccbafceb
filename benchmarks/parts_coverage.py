"""How often the 95% interval of the gap between two parts holds the truth, in simulated studies.

Run it as `python -m benchmarks.parts_coverage`. It prints the table in docs/parts.md.
"""

import argparse
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from blindgrade.stats import rate_gap

# A grade is a standard normal impression, won above a cut. Shares of its variance:
TASK, SAMPLE, GRADER, GRADE = 0.45, 0.15, 0.10, 0.30
GRADES_PER_TASK = 3


class Design(NamedTuple):
    public: int
    private: int
    graders: int
    apart: bool = False
    """Each part has half of the graders to itself."""
    cut: float = 0.4


DESIGNS = (
    Design(5, 5, 3),
    Design(10, 40, 10),
    Design(44, 176, 3),
    Design(44, 176, 30),
    Design(110, 110, 10),
    Design(44, 176, 10, cut=1.6),
    Design(44, 176, 20, apart=True),
    Design(110, 110, 8, apart=True),
)


def simulate(design: Design, *, lift: float, studies: int, seed: int = 1) -> tuple[float, float]:
    """The share of intervals that hold the truth, and of those that lie above zero."""
    random, count = np.random.default_rng(seed), design.public + design.private
    tasks = np.repeat(np.arange(count), GRADES_PER_TASK)
    is_public = tasks < design.public
    truth = float(ndtr(lift - design.cut) - ndtr(-design.cut))
    pool = design.graders // 2 if design.apart else design.graders
    held = found = 0
    for _ in range(studies):
        graders = random.random((count, pool)).argsort()[:, :GRADES_PER_TASK].ravel()
        graders += pool * (is_public & design.apart)
        impressions = (
            lift * is_public
            + random.normal(0, (TASK + SAMPLE) ** 0.5, count)[tasks]
            + random.normal(0, GRADER**0.5, design.graders)[graders]
            + random.normal(0, GRADE**0.5, len(tasks))
        )
        gap = rate_gap(impressions > design.cut, in_first=is_public, tasks=tasks, graders=graders)
        assert gap.low is not None
        assert gap.high is not None
        held += gap.low <= truth <= gap.high
        found += gap.low > 0
    return held / studies, found / studies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies = parser.parse_args().studies
    print("| Public, private tasks | Graders | Private rate | Covers no gap | Real gap |", end="")
    print(" Covers it | Finds it |\n|---|---|---|---|---|---|---|")
    for design in DESIGNS:
        level, _ = simulate(design, lift=0, studies=studies)
        held, found = simulate(design, lift=0.5, studies=studies, seed=2)
        rate = ndtr(-design.cut)
        graders = f"{design.graders}{', none in both parts' if design.apart else ''}"
        print(
            f"| {design.public}, {design.private} | {graders} | {rate:.0%} | {level:.1%} "
            f"| {100 * (ndtr(0.5 - design.cut) - rate):.0f} points | {held:.1%} | {found:.0%} |"
        )


if __name__ == "__main__":
    main()
