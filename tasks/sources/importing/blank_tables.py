"""Tables for people to fill in."""

import io
from typing import Literal

from blindgrade.tables import write_csv
from tasks.models import TaskSet
from tasks.sources.importing.columns import SUBMISSION_COLUMNS, TASK_COLUMNS

_FILES = "One path on each line, starting from this table's folder. Zip the table with its files."
_NOTES = {
    "task_id": "Required. Any text that is unique in the set.",
    "prompt": "Required. The request.",
    "short_prompt": "A shortened request, for a system that is given less context.",
    "sector": "Results can be broken down by it.",
    "occupation": "Graders are matched to tasks by it.",
    "expert_hours": "The hours that the expert's work took, like 7.5.",
    "expert_cost": "What the expert's work cost, with no unit.",
    "reference_files": f"The files that come with the request. {_FILES}",
    "rubric_pretty": "One item on each line, starting with its score: [+2] Has a total.",
    "deliverable_files": f"The work, if it is in files. {_FILES}",
    "deliverable_text": "The work, if it is text.",
}
_WIDE = {"prompt", "reference_files", "rubric_pretty", "deliverable_files", "deliverable_text"}


def blank_table(
    kind: Literal["tasks", "deliverables"],
    file_format: Literal["csv", "xlsx"],
    *,
    task_set: TaskSet | None = None,
) -> bytes:
    """A template with only its headings. For deliverables of `task_set`, it has the tasks' ids."""
    if kind == "tasks":
        columns, ids = [column for column in TASK_COLUMNS if column in _NOTES], []
    else:
        columns = list(SUBMISSION_COLUMNS)
        versions = task_set.current_versions() if task_set else None
        ids = [] if versions is None else list(versions.values_list("task__external_id", flat=True))
    if file_format == "xlsx":
        return _workbook(kind, columns, ids)
    rows = ([task_id, *[None] * (len(columns) - 1)] for task_id in ids)
    return "".join(write_csv(columns, rows)).encode("utf-8-sig")


def _workbook(kind: str, columns: list[str], ids: list[str]) -> bytes:
    import xlsxwriter  # noqa: PLC0415 (every command imports this module)

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet(kind.capitalize())
        # As text, so that Excel leaves 007 alone and takes no prompt for a formula.
        text = workbook.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        number = workbook.add_format({"valign": "top"})
        bold = workbook.add_format({"bold": True, "bottom": 1})
        for index, column in enumerate(columns):
            style = number if column in ("expert_hours", "expert_cost") else text
            sheet.set_column(index, index, 48 if column in _WIDE else 18, style)
            sheet.write_string(0, index, column, bold)
            sheet.data_validation(
                *(0, index, 0, index),
                {"validate": "any", "input_title": column, "input_message": _NOTES[column]},
            )
        for row, task_id in enumerate(ids, 1):
            sheet.write_string(row, 0, task_id, text)
        sheet.freeze_panes(1, 1)
    return content.getvalue()
