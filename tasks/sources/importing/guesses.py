"""An alias is a guess: "Cost" may hold "high". A wrong one does not refuse a plain table."""

import dataclasses
from typing import Protocol

from blindgrade.tables.problems import quoted
from tasks.sources.importing.columns import ColumnMapping, is_alias
from tasks.sources.importing.report import ImportRefused, ImportReport, Problem
from tasks.sources.importing.table_files import Wanted


class Importer(Protocol):
    def __call__(self, *, wanted: Wanted, dry_run: bool) -> ImportReport: ...


def forgiving_guesses(run: Importer, wanted: Wanted, *, dry_run: bool) -> ImportReport:
    """If every problem is under an alias, import with those headings as metadata."""
    try:
        return run(wanted=wanted, dry_run=dry_run)
    except ImportRefused as refusal:
        if not (wrong := _wrong_guesses(refusal.report, wanted)):
            raise
        mapping: ColumnMapping = {**(wanted.mapping or {}), **dict.fromkeys(wrong, "")}
        wanted = dataclasses.replace(wanted, mapping=mapping)
        try:
            report = run(wanted=wanted, dry_run=True)
        except ImportRefused:
            raise refusal from None
        # Where the set has that column, the guess is right, and leaving it out would empty it.
        dropped = {problem.column.removesuffix("_pretty") for problem in wrong.values()}
        if any(dropped.intersection(entry.fields) for entry in report.entries):
            raise
    if not dry_run:
        report = run(wanted=wanted, dry_run=False)
    return dataclasses.replace(report, warnings=(*map(_warning, wrong.values()), *report.warnings))


def _wrong_guesses(report: ImportReport, wanted: Wanted) -> dict[str, Problem]:
    """The first problem under each such heading. In a workbook every problem is refused."""
    headings = [(one.heading, one.column) for one in report.headings]
    mapped = set((wanted.mapping or {}).values())
    guessed = {text for text, column in headings if is_alias(text, column) and column not in mapped}
    wrong = {problem.heading: problem for problem in reversed(report.problems)}
    is_forgiven = wanted.is_plain(headings) and not report.sheet and wrong.keys() <= guessed
    return wrong if is_forgiven else {}


def _warning(problem: Problem) -> str:
    return (
        f"The column {quoted(problem.heading)} is not imported as {problem.column}, since it "
        f"cannot be read as that. {problem}"
    )
