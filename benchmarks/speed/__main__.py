"""The speed targets of docs/performance.md, measured over HTTP against `blindgrade serve`.

Run it as `python -m benchmarks.speed MEASURE --data FOLDER`, on Linux. It starts its own servers
on loopback, builds what the folder lacks, and exits with 1 if the target is missed.
"""

import argparse
import resource
import sys
from contextlib import nullcontext
from pathlib import Path

from benchmarks.speed import crowd, exports, peer, scale, servers, starting
from benchmarks.speed.client import WrongAnswer
from benchmarks.speed.shapes import SHAPES
from benchmarks.speed.sites import Bench
from blindgrade.errors import Refusal

TARGETS = {
    "peer": f"at least {peer.AT_LEAST} times as fast as Label Studio, on both kinds of connection",
    "scale": f"at most {scale.AT_MOST} times the time at a thousand seats, in every case",
    "crowd": f"drafts and pages with no error, and p95 under {crowd.UNDER_MS} ms",
    "export": f"the judgments within {exports.MOST_MEGABYTES} MB",
    "start": f"an answer within {starting.MOST_SECONDS} s",
}


def main() -> None:
    options = _parser().parse_args()
    folder = options.data.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # a socket a grader
    on_postgresql = options.database == "postgresql" or options.measure == "peer"
    try:
        with servers.postgresql(folder / "postgresql") if on_postgresql else nullcontext() as port:
            bench = Bench(folder, port, options.document)
            print(f"## {options.measure}, on {bench.database}\n", flush=True)
            is_met = _measure(bench, options)
    except (Refusal, WrongAnswer) as error:
        sys.exit(str(error))
    if is_met is not None:
        print(f"\n{'PASS' if is_met else 'MISS'}: {TARGETS[options.measure]}\n")
        sys.exit(not is_met)


def _measure(bench: Bench, options: argparse.Namespace) -> bool | None:
    match options.measure:
        case "peer":
            if not options.label_studio:
                raise Refusal(
                    "Give --label-studio the virtual environment that it is installed in."
                )
            return peer.run(bench, environment=options.label_studio.resolve(), steps=options.steps)
        case "scale":
            return scale.run(bench, rounds=options.rounds)
        case "crowd":
            serve = ["--web-processes", options.web_processes] if options.web_processes else []
            return crowd.run(bench, graders=options.graders, seconds=options.seconds, options=serve)
        case "export":
            return exports.run(bench, tables=options.table or ["judgments"])
    return starting.run(bench)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("measure", choices=TARGETS)
    add("--data", type=Path, required=True, help="a folder of its own, kept for the next run")
    add("--database", choices=["postgresql", "sqlite"], default="postgresql")
    add("--label-studio", type=Path, metavar="VENV", help="peer: where it is installed")
    add("--steps", type=int, default=60, help="peer: for each product and kind of connection")
    add("--rounds", type=int, default=6, help=f"scale: of {scale.STEPS_A_ROUND} steps a case")
    add("--document", default="", help="crowd: a Word file or a PDF, for the first run")
    add("--graders", type=int, default=SHAPES["crowd"].graders, help="crowd: fewer than all")
    add("--seconds", type=int, default=30, help="crowd: for each mix")
    add("--web-processes", metavar="N", help="crowd: in place of the default of `serve`")
    add("--table", action="append", help="export: in place of judgments, or several")
    return parser


if __name__ == "__main__":
    main()
