"""Turn a table's rows into drafts, noting every fault with its row and column."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import TypeVar

from blindgrade.errors import Refusal
from blindgrade.tables import Row
from blindgrade.tables.cells import as_number, as_text, is_nothing
from blindgrade.tables.problems import Problems, quoted, some_of
from tasks.sources.importing.bundles import composed
from tasks.sources.importing.drafts import DeliverableDraft, ListedFile, TaskDraft
from tasks.sources.importing.rubrics import rubric_from_json, rubric_from_pretty
from tasks.sources.importing.source import Source

_Value = TypeVar("_Value")
_LONGEST_NAME = 255
_WHERE_PATHS_START = (
    "Paths start from the folder that holds the table, or that holds its data folder. "
    "To upload, zip that whole folder."
)


class RowReader:
    def __init__(self, source: Source, place: str, row: Row, problems: Problems) -> None:
        self._source, self._row, self._problems = source, row, problems
        self.place = place
        self.task_id = self._read("task_id", _as_id, "")
        self.lacks_references = False

    def task(self) -> TaskDraft:
        return TaskDraft(
            task_id=self.task_id,
            prompt=self._read("prompt", _as_prompt, ""),
            short_prompt=self._read("short_prompt", _as_optional_text, ""),
            sector=self._read("sector", _as_label, ""),
            occupation=self._read("occupation", _as_label, ""),
            expert_hours=self._read("expert_hours", self._as_amount, None),
            expert_cost=self._read("expert_cost", self._as_amount, None),
            reference_files=self._files("reference_files"),
            rubric=self._read("rubric_json", rubric_from_json, [])
            or self._read("rubric_pretty", rubric_from_pretty, []),
        )

    def deliverable(self) -> DeliverableDraft | None:
        text = self._read("deliverable_text", as_text, "")
        text = text if text.strip() else ""
        files = self._files("deliverable_files")
        return DeliverableDraft(self.task_id, self.place, text, files) if text or files else None

    def _files(self, column: str) -> list[ListedFile]:
        files: dict[PurePosixPath, ListedFile] = {}
        paths: list[str] = self._read(column, self._source.paths_in, [])
        for path in paths:
            name = composed(re.split(r"[/\\]", path.rstrip("/\\"))[-1].strip())
            mention = f"{self.place}, {column}: {quoted(path, most=200)}"
            try:
                found = self._source.locate(path)
                if files.setdefault(found, ListedFile(name, found, mention)).name != name:
                    raise Refusal(f"and {quoted(files[found].name)} are one file in the folder.")
            except Refusal as refusal:
                self._problems.add(f"{mention} {refusal}")
                self._problems.advise(_WHERE_PATHS_START)
                self.lacks_references |= column == "reference_files"
        return list(files.values())

    def _as_amount(self, cell: object) -> float | None:
        amount = as_number(cell, may_use_decimal_comma=self._row.may_use_decimal_comma)
        if amount is not None and amount < 0:
            raise Refusal("It cannot be negative.")
        return amount

    def _read(self, column: str, read: Callable[[object], _Value], otherwise: _Value) -> _Value:
        try:
            return read(self._row.cells.get(column))
        except Refusal as refusal:
            self._problems.add(f"{self.place}, {column}: {refusal}")
            return otherwise


def row_readers(source: Source, problems: Problems) -> Iterator[RowReader]:
    if not any(source.rows()):
        raise Refusal("The table has no rows.")
    for place, row in source.rows():
        yield RowReader(source, place, row, problems)


def note_repeated_ids(rows: list[tuple[str, str]], problems: Problems, *, advice: str) -> None:
    """`rows` holds each row's task id and place."""
    first_places: dict[str, str] = {}
    for task_id, place in rows:
        if task_id in first_places:
            earlier = first_places[task_id].replace("Row ", "row ").replace("Line ", "line ")
            problems.add(f"{place}, task_id: {quoted(task_id)} is also in {earlier}. {advice}")
        elif task_id:
            first_places[task_id] = place


def placeholder_warnings(deliverables: list[DeliverableDraft]) -> list[str]:
    """A model may really answer "None", so it is kept, but it is more often an exporter's word."""
    odd = [draft for draft in deliverables if not draft.files and is_nothing(draft.text)]
    if not odd:
        return []
    return [
        f"The whole deliverable is a word like {quoted(odd[0].text.strip())} for "
        f"{some_of([draft.task_id for draft in odd])}. It will be graded as such. "
        "For a task that was not done, leave deliverable_text empty."
    ]


def _as_id(cell: object) -> str:
    task_id = composed(as_text(cell)).strip().strip("\ufeff\u200b")
    if not task_id:
        raise Refusal("It is empty.")
    if len(task_id) > _LONGEST_NAME or re.search(r"[\x00-\x1f]", task_id):
        raise Refusal(f"{quoted(task_id)} must be one line of at most {_LONGEST_NAME} characters.")
    return task_id


def _as_prompt(cell: object) -> str:
    prompt = as_text(cell)
    if is_nothing(prompt):
        raise Refusal("It is empty.")
    return prompt


def _as_optional_text(cell: object) -> str:
    return "" if is_nothing(cell) else as_text(cell)


def _as_label(cell: object) -> str:
    label = "" if is_nothing(cell) else composed(" ".join(as_text(cell).split()))
    if len(label) > _LONGEST_NAME:
        raise Refusal(f"{quoted(label)} is longer than {_LONGEST_NAME} characters.")
    return label
