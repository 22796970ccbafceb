"""A study's blinding report for a terminal: a summary, and two tables as CSV."""

from collections.abc import Iterator, Sequence

from django.template.defaultfilters import pluralize

from blindgrade.tables import write_csv
from config.management.study_report import command, counted, table
from grading.studies.blinding.details import Details, FileDetails, details_of
from grading.studies.blinding.report import Report, Row
from grading.studies.blinding.standing import Status

_ROWS_AT_A_TIME = 200
_WHOSE = ["deliverable", "task_id", "system", "sample", "status", "file"]


def describe(report: Report, rows: Sequence[Row]) -> Iterator[str]:
    counts = [[one.label, report.counts[one]] for one in Status if report.counts[one]]
    yield table(["Standing", "Deliverables"], counts)
    yield "\nPictures, scanned pages, sound and video are not read."
    if report.outdated_job_ids:
        yield _outdated(report)
    if report.kinds:
        header = ["System", "Deliverables", "With a tell", *(kind.value for kind in report.kinds)]
        totals = [
            [one.name, one.deliverables, one.flagged, *(count for _, count in one.by_kind)]
            for one in report.systems
        ]
        yield f"\n{table(header, totals)}"
    for details in _in_detail(report, rows):
        row, status = details.row, details.row.standing.status
        yield f"\nDeliverable {row.id} ({row.system}, task {row.task_id}): {status.label}"
        if details.failure:
            yield f"  The scan failed. {details.failure}"
        for file in details.files:
            yield from _describe_file(file)


def warning(report: Report) -> str:
    """Empty when every deliverable is scanned and decided."""
    study, lines = report.study, []
    if report.pending:
        lines.append(f"Deliverables that are not scanned for tells yet: {report.pending}.")
    if report.outdated_job_ids:
        lines.append(_outdated(report))
    if report.undecided:
        some = counted(report.undecided, "deliverable")
        their = pluralize(report.undecided, "its,their")
        fate = (
            "Graders do not get such work until you accept it."
            if study.hold_flagged
            else "Graders get such work as it is, unless you exclude it."
        )
        lines += [
            f"Warning: {some} may give {their} maker away. {fate}",
            f"Read the report with: {command('blinding', study)}",
            f"Decide with: {command('accept', study)} NUMBER... (or --all), or "
            f"{command('exclude', study)} NUMBER...",
        ]
    return "\n".join(lines)


def tells_csv(report: Report, rows: Sequence[Row]) -> Iterator[str]:
    def lines() -> Iterator[list[str | int]]:
        for details in _in_detail(report, rows):
            if details.failure or details.row.standing.status == Status.PENDING:
                yield [*_whose(details.row, ""), "not-read", "", "", "", "", 1, details.failure]
            for file in details.files:
                whose = _whose(details.row, file.name)
                for tell in file.tells:
                    words = [tell.place, tell.before, tell.match, tell.after]
                    yield [*whose, tell.kind, *words, 1 + tell.repeats, tell.doubt]
                if file.failure or file.unread:
                    yield [*whose, "not-read", file.unread, "", "", "", 1, file.failure]

    return write_csv(
        [*_WHOSE, "kind", "place", "before", "match", "after", "times", "doubt"], lines()
    )


def removed_csv(report: Report, rows: Sequence[Row]) -> Iterator[str]:
    def lines() -> Iterator[list[str | int]]:
        for details in _in_detail(report, rows):
            for file in details.files:
                whose, record = _whose(details.row, file.name), file.record
                if file.why_no_record:
                    yield [*whose, "unscrubbed", "", file.why_no_record, ""]
                if record:
                    for fate, entries in (("removed", record.removed), ("left", record.left)):
                        yield from ([*whose, fate, e.place, e.what, e.value] for e in entries)
                    yield from ([*whose, "unscrubbed", one, "", ""] for one in record.unscrubbed)

    return write_csv([*_WHOSE, "fate", "place", "what", "value"], lines())


def _outdated(report: Report) -> str:
    return (
        f"Deliverables that an earlier version scanned: {len(report.outdated_job_ids)}. "
        f"Scan them again with: {command('prepare', report.study)}"
    )


def _describe_file(file: FileDetails) -> Iterator[str]:
    if file.tells or file.failure or file.unread:
        yield f"  {file.name}"
    for tell in file.tells:
        more = f", and {tell.repeats} more like it" if tell.repeats else ""
        doubt = f" (Weak evidence. {tell.doubt})" if tell.doubt else ""
        yield f"    {tell.get_kind_display()}: {tell.place}{more}{doubt}"
        yield f"      {tell.before}»{tell.match}«{tell.after}"
    if file.failure:
        yield f"    Its words could not be read. {file.failure}"
    if file.unread:
        yield f"    Not read: {file.unread}"


def _whose(row: Row, file: str) -> list[str | int]:
    return [row.id, row.task_id, row.system, row.sample, row.standing.status.value, file]


def _in_detail(report: Report, rows: Sequence[Row]) -> Iterator[Details]:
    for start in range(0, len(rows), _ROWS_AT_A_TIME):
        yield from details_of(report.study, rows[start : start + _ROWS_AT_A_TIME])
