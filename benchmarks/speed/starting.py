"""The time from starting `serve` on a million seats to the end of its first page."""

import time

from benchmarks.speed.sites import Bench, Site

MOST_SECONDS = 5
STARTS = 3


def run(bench: Bench) -> bool:
    site, times = Site(bench, "large"), []
    for _ in range(STARTS):
        start = time.monotonic()
        with site.serving():
            times.append(time.monotonic() - start)
    print(f"Seconds to the sign-in page: {', '.join(f'{one:.1f}' for one in times)}")
    return max(times) <= MOST_SECONDS
