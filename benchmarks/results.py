"""The time that each results page takes, in synthetic studies with 100,000 judgments.

Run it as `python -m benchmarks.results`, with DATABASE_URL naming an empty database to measure
PostgreSQL. It prints the table in docs/results.md. Nothing is cached between requests.
"""

import argparse
import os
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import django


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judgments", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3, help="requests for each page")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ["BLINDGRADE_HOME"] = f"{folder}/home"
        os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
        django.setup()
        # It imports models, which Django allows only now.
        import_module("benchmarks.results_studies").run(
            Path(folder), options.judgments, options.repeats
        )


if __name__ == "__main__":
    main()
