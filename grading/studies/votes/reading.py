"""A file of votes, read and checked without the database."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

from blindgrade.errors import Refusal
from blindgrade.tables import Heading, NotThisTable, Problem, Row, Table, UnclearTable, read_table
from blindgrade.tables.cells import is_nothing
from blindgrade.tables.problems import Problems, counted, quoted, some_of
from grading.studies.votes import cells
from grading.studies.votes.cells import Winner, key_of

_Value = TypeVar("_Value")

Pairing = tuple[str, int, str, str]
"""A task's id, a sample, and two systems' keys in alphabetical order."""

HEADINGS = {
    "model_a": ("model_a",),
    "model_b": ("model_b",),
    "task": ("task_id", "question_id"),
    "winner": ("winner",),
    "grader": ("grader", "judge"),
    "sample": ("sample", "turn"),
    "critique": ("critique",),
    "occupation": ("occupation",),
    "sector": ("sector", "category"),
}
"""Where a row fills both of a field's columns, the first counts."""

_COLUMNS = [name for names in HEADINGS.values() for name in names]
_STAND_INS = {
    "task": ("task", "prompt_id", "item_id", "example_id"),
    "model_a": ("system_a", "model_1", "system_1"),
    "model_b": ("system_b", "model_2", "system_2"),
    "winner": ("verdict", "preference", "vote"),
    "grader": ("rater", "annotator", "voter", "reviewer", "grader_id", "judge_id"),
}
"""The required fields. A file may use these words for other things, unless it lacks the field."""


class Vote(NamedTuple):
    """Systems and graders are given by `key_of` their names."""

    place: str
    task_id: str
    sample: int | None
    first: str
    second: str
    winner: Winner
    tie_kind: str
    grader: str
    critique: str

    @property
    def sample_number(self) -> int:
        return 1 if self.sample is None else self.sample

    @property
    def pairing(self) -> Pairing:
        if self.first < self.second:
            return self.task_id, self.sample_number, self.first, self.second
        return self.task_id, self.sample_number, self.second, self.first


@dataclass(frozen=True)
class VoteFile:
    votes: list[Vote]
    systems: dict[str, str]
    """The first spelling of each, by its key."""
    graders: dict[str, str]
    sectors: dict[str, str]
    """By task id."""
    occupations: dict[str, str]
    headings: dict[str, Heading]
    """The file's column for each field."""
    warnings: list[str]

    @cached_property
    def fingerprint(self) -> str:
        lines = sorted(
            f"{v.task_id}\t{v.sample_number}\t{v.first}\t{v.second}\t{v.winner}\t{v.grader}"
            for v in self.votes
        )
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()

    def problem(self, vote: Vote, field: str, cause: str) -> Problem:
        heading = self.headings[field]
        return Problem(cause, vote.place, heading.text, heading.letter)


def read_votes(
    path: Path, *, mapping: Mapping[str, str] | None = None, sheet: str = ""
) -> VoteFile:
    table = table_at(path, mapping, sheet)
    reader = _Reader(table)
    votes = [vote for row in table.rows if (vote := reader.vote_in(row))]
    reader.problems.refuse_if_any()
    if not votes:
        raise Refusal("The file has a header and no votes.")
    return VoteFile(
        votes=votes,
        systems=reader.systems.by_key,
        graders=reader.graders.by_key,
        sectors={task: label for task, (label, _) in reader.labels["sector"].items()},
        occupations={task: label for task, (label, _) in reader.labels["occupation"].items()},
        headings={field: _heading_of(field, table.headings) for field in HEADINGS},
        warnings=[*table.warnings, *reader.warnings(votes)],
    )


def table_at(path: Path, mapping: Mapping[str, str] | None, sheet: str) -> Table:
    if path.is_dir():
        raise Refusal(f"{quoted(path, most=200)} is a folder. Name the file of votes in it.")
    try:
        with path.open("rb") as stream:
            if not stream.seekable():
                raise Refusal("Votes cannot be read from a pipe. Save them to a file first.")
            return _table_in(stream, mapping, sheet)
    except OSError as error:
        raise Refusal(f"{quoted(path, most=200)} cannot be read: {error.strerror}.") from None


def _table_in(stream: IO[bytes], mapping: Mapping[str, str] | None, sheet: str) -> Table:
    read = partial(read_table, stream, columns=_COLUMNS, mapping=mapping, sheet=sheet)
    try:
        table = read()
        if not (missing := _missing_from(table.headings)):
            return table
    except NotThisTable as refusal:
        missing = _missing_from(refusal.headings)
    table = read(aliases={HEADINGS[field][0]: _STAND_INS[field] for field in missing})
    if missing := _missing_from(table.headings):
        found = some_of([quoted(heading.text, most=30) for heading in table.headings], most=12)
        causes = [f"There is no {' or '.join(HEADINGS[field])} column." for field in missing]
        cause = " ".join([*causes, f"The columns are {found}."])
        raise UnclearTable(cause, table.headings, table.sheets)
    return table


def _missing_from(headings: Sequence[Heading]) -> list[str]:
    return [field for field in _STAND_INS if not _heading_of(field, headings).column]


def _heading_of(field: str, headings: Sequence[Heading]) -> Heading:
    found = (one for name in HEADINGS[field] for one in headings if one.column == name)
    return next(found, Heading(HEADINGS[field][0]))


class _Names:
    def __init__(self, noun: str) -> None:
        self.noun = noun
        self.by_key: dict[str, str] = {}
        self._key_of: dict[str, str] = {}

    def add(self, name: str) -> str:
        if name not in self._key_of:
            self._key_of[name] = key_of(name)
            self.by_key.setdefault(self._key_of[name], name)
        return self._key_of[name]

    def warnings(self) -> list[str]:
        warnings = [
            f"There is a {self.noun} named {quoted(name)}. Is that a missing value?"
            for name in self.by_key.values()
            if is_nothing(name)
        ]
        if merged := [
            f"{quoted(name)} as {quoted(self.by_key[key])}"
            for name, key in self._key_of.items()
            if name != self.by_key[key]
        ]:
            warnings.append(
                f"Names that differ only in case are one {self.noun}: read {some_of(merged)}."
            )
        return warnings


class _Reader:
    def __init__(self, table: Table) -> None:
        self.columns = {
            field: [name for name in names if name in table.columns]
            for field, names in HEADINGS.items()
        }
        self.problems = Problems()
        self.systems, self.graders = _Names("system"), _Names("grader")
        self.labels: dict[str, dict[str, tuple[str, str]]] = {"sector": {}, "occupation": {}}
        """For each task, the label and the place that first gave it."""
        self._overruled: dict[str, None] = {}

    def vote_in(self, row: Row) -> Vote | None:
        task_id = self._read(row, "task", cells.as_task_id)
        first = self._read(row, "model_a", cells.as_name)
        second = self._read(row, "model_b", cells.as_name)
        verdict = self._read(
            row,
            "winner",
            lambda cell: cells.as_winner(cell, first=first or "", second=second or ""),
        )
        grader = self._read(row, "grader", cells.as_name)
        sample = self._read(row, "sample", cells.as_sample)
        critique = self._read(row, "critique", cells.as_critique) or ""
        for field in self.labels:
            if (label := self._read(row, field, cells.as_label)) and task_id:
                self._label(row, field, task_id, label)
        if not (task_id and first and second and verdict and grader):
            return None
        sides = self.systems.add(first), self.systems.add(second)
        if sides[0] == sides[1]:
            cause = f"{quoted(second)} is also model_a. A system cannot be compared with itself."
            self.problems.add(row.problem("model_b", cause))
        return Vote(
            row.place, task_id, sample, *sides, *verdict, self.graders.add(grader), critique
        )

    def warnings(self, votes: list[Vote]) -> list[str]:
        warnings = [*self.systems.warnings(), *self.graders.warnings()]
        for field in self._overruled:
            used, unused = HEADINGS[field]
            warnings.append(f"The columns {used} and {unused} differ, and {used} was used.")
        task_ids = {vote.task_id for vote in votes}
        for task_id in sorted(filter(is_nothing, task_ids)):
            warnings.append(f"There is a task with the id {quoted(task_id)}. Is it missing?")
        if twins := sorted(one for one in task_ids if f"{one}.0" in task_ids):
            warnings.append(f"{quoted(twins[0])} and {quoted(f'{twins[0]}.0')} count as two tasks.")
        if 0 < (unnumbered := sum(vote.sample is None for vote in votes)) < len(votes):
            warnings.append(f"With no sample given, {counted(unnumbered, 'vote')} counted as 1.")
        return warnings

    def _read(self, row: Row, field: str, meaning: Callable[[object], _Value]) -> _Value | None:
        if not (names := self.columns[field]):
            return None
        name = names[0]
        if len(names) == 2:
            preferred, other = map(row.cells.get, names)
            if is_nothing(preferred) and not is_nothing(other):
                name = names[1]
            elif not is_nothing(other) and str(preferred) != str(other):
                self._overruled[field] = None
        try:
            return meaning(row.cells.get(name))
        except Refusal as refusal:
            self.problems.add(row.problem(name, str(refusal)))
            return None

    def _label(self, row: Row, field: str, task_id: str, label: str) -> None:
        known, place = self.labels[field].setdefault(task_id, (label, row.place))
        if known != label and key_of(known) != key_of(label):
            cause = (
                f"The task {quoted(task_id)} has {quoted(label)} here and {quoted(known)} "
                f"in {place}. A task has one {field}."
            )
            self.problems.add(row.problem(self.columns[field][0], cause))
