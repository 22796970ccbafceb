"""Deleting a large study, and the metrics and the jobs page with many jobs.

Run it as `python -m benchmarks.operations`, with DATABASE_URL naming an empty database to measure
PostgreSQL. The rows are synthetic, and written in bulk.
"""

import argparse
import os
import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from tempfile import TemporaryDirectory

import django


@contextmanager
def measured(step: str) -> Iterator[None]:
    began, spent = time.perf_counter(), time.process_time()
    yield
    seconds, own = time.perf_counter() - began, time.process_time() - spent
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"| {step} | {seconds:.2f} | {own:.2f} | {peak:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seats", type=int, default=1_000_000)
    parser.add_argument("--jobs", type=int, default=1_000_000)
    options = parser.parse_args()
    print("| Step | Seconds | Own CPU seconds | Peak memory so far, MB |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        os.environ["BLINDGRADE_HOME"] = folder
        os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
        django.setup()
        # It imports models, which Django allows only now.
        import_module("benchmarks.operations_rows").run(options.seats, options.jobs, measured)


if __name__ == "__main__":
    main()
