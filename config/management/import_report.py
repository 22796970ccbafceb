"""An import's report, in a terminal."""

import shlex
from collections import defaultdict
from collections.abc import Iterator

from blindgrade.errors import Refusal
from blindgrade.tables.problems import MOST_PROBLEMS_SHOWN, counted, printable, quoted, some_of
from blindgrade.tables.table import letters_of
from config.management.base import say
from tasks.sources.importing import ImportRefused, ImportReport
from tasks.sources.importing.report import is_or_are

_MOST_ENTRIES = 20
_OPTIONAL = ("sector", "occupation", "expert_hours", "expert_cost", "rubric_pretty")


def tell_report(report: ImportReport) -> None:
    for line in (*_reading(report), *(_entries(report) if report.dry_run else ()), *report.lines):
        say(line)
    for warning in report.warnings:
        say(f"Warning: {warning}")


def explained(refused: ImportRefused) -> Refusal:
    """In a dry run it has every problem. Otherwise it has the first few, and how to see more."""
    report = refused.report
    lines = str(refused).split("\n")
    if len(report.problems) > MOST_PROBLEMS_SHOWN and report.dry_run:
        lines = [*map(str, report.problems), *report.advice]
    elif len(report.problems) > MOST_PROBLEMS_SHOWN:
        lines.append("Add --dry-run to list them all.")
    if count := len({file.path for file in report.missing_files}):
        lines.append(f"{counted(count, 'listed file')} {is_or_are(count)} missing.")
    if report.missing_columns:
        lines.append(
            f"If a column has another heading, add --column 'HEADING={report.missing_columns[0]}'."
        )
    lines += dict.fromkeys(
        f"If {quoted(one.heading)} is not {one.column}, "
        f"add --column {shlex.quote(f'{one.heading}=')} to keep it as metadata."
        for one in report.problems
        if one.column in _OPTIONAL and one.heading and _is_renamed(one.heading, one.column)
    )
    if len(report.sheets) > 1 and not report.entries:
        sheets = some_of([quoted(name) for name in report.sheets], most=10)
        lines.append(f"The sheets are {sheets}. Choose one with --sheet.")
    return Refusal("\n".join(lines))


def _reading(report: ImportReport) -> Iterator[str]:
    """All that was a guess, so that nothing is misread in silence."""
    if report.sheet and len(report.sheets) > 1:
        yield f"Read the sheet {quoted(report.sheet)}."
    if renamed := [one for one in report.headings if _is_renamed(one.heading, one.column)]:
        pairs = [f"{quoted(one.heading)} as {one.column}" for one in renamed]
        yield f"Read {some_of(pairs, most=len(pairs))}."
    unknown = [one for one in report.headings if not one.column and not one.is_ignored]
    if unknown and report.entries:
        names = some_of([quoted(one.heading) for one in unknown], most=10)
        yield f"Metadata, which graders and models never see: {names}."


def _is_renamed(heading: str, column: str) -> bool:
    return bool(column) and letters_of(heading) != letters_of(column)


def _entries(report: ImportReport) -> Iterator[str]:
    groups = defaultdict(list)
    for entry in report.entries:
        if entry.outcome != "unchanged" or entry.fields:
            groups[entry.kind, entry.outcome].append(entry)
    for (kind, outcome), entries in groups.items():
        for entry in entries[:_MOST_ENTRIES]:
            detail = ", ".join(entry.fields) or entry.reason
            word = "updated" if outcome == "unchanged" else outcome
            yield f"  {word:8} {kind} {printable(entry.task_id)}{detail and ': '}{detail}"
        if rest := len(entries[_MOST_ENTRIES:]):
            yield f"  and {rest:,} more, which --json lists"
