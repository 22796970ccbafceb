"""The same step in a study of a thousand seats and in one of a million, taking turns."""

import statistics
from collections import defaultdict

from benchmarks.speed.client import HOME, Client, WrongAnswer, grade_a_pair, timed
from benchmarks.speed.shapes import NOTHING_LEFT, SHAPES
from benchmarks.speed.sites import Bench, Site

AT_MOST = 1.5
SIZES = ("small", "large")
STEPS_A_ROUND = 4  # the small study has few seats, so the grading is undone after each round
WARM_UP_ROUNDS = 3

Times = dict[tuple[str, str], list[float]]


def run(bench: Bench, *, rounds: int) -> bool:
    sites = {size: Site(bench, size) for size in SIZES}
    with sites["small"].serving() as small, sites["large"].serving() as large:
        ports = {"small": small.port, "large": large.port}
        _measure(sites, ports, WARM_UP_ROUNDS)
        steps, homes = _measure(sites, ports, rounds)
    seats = " | ".join(f"{SHAPES[size].seats:,} seats" for size in SIZES)
    print(f"Median ms.\n\n| Case | {seats} | Ratio | Home page, small | Home page, large |")
    print(f"|{'---|' * 6}")
    ratios = []
    for case in sites["small"].graders:
        few, many, *home = (
            statistics.median(times[case, size]) for times in (steps, homes) for size in SIZES
        )
        ratios.append(many / few)
        cells = f"{few:.1f} | {many:.1f} | {many / few:.2f} | {home[0]:.1f} | {home[1]:.1f}"
        print(f"| {case} | {cells} |")
    return max(ratios) <= AT_MOST


def _measure(sites: dict[str, Site], ports: dict[str, int], rounds: int) -> tuple[Times, Times]:
    steps: Times = defaultdict(list)
    homes: Times = defaultdict(list)
    for _ in range(rounds):
        for case in sites["small"].graders:
            for size in SIZES * STEPS_A_ROUND:
                grader = Client(ports[size], sites[size].graders[case])
                with timed(steps[case, size]):
                    got_one = grade_a_pair(grader)
                if got_one == (case == NOTHING_LEFT):
                    raise WrongAnswer(f"{case}: the {size} study is not as it was built.")
                with timed(homes[case, size]):
                    grader.get(HOME)
            for site in sites.values():
                site.rewind()
    return steps, homes
