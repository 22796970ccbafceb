"""What an import of votes did, and what deserves a second look."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from blindgrade.tables.problems import counted, quoted, some_of
from blindgrade.tables.table import letters_of
from grading.models import Study
from grading.studies.votes.cells import key_of
from grading.studies.votes.overlap import Sorted
from grading.studies.votes.reading import Vote, VoteFile
from grading.studies.votes.stored import Stored
from tasks.sources.importing.report import closing, done, is_or_are

_MODEL = re.compile(r"gpt|claude-?\d|gemini|llama|llm|qwen|deepseek|mistral|prometheus")


@dataclass(frozen=True, kw_only=True)
class VoteReport:
    """What an import did or, in a dry run, would do."""

    study: Study | None
    """None only in a dry run for a new study."""
    added: int
    already_there: int
    lines: tuple[str, ...]
    warnings: tuple[str, ...]


def summary(
    votes: Sorted, stored: Stored, *, study_name: str, automated: bool, dry_run: bool
) -> Iterator[str]:
    if votes.new:
        graders = {vote.grader for vote in votes.new}
        tasks = {vote.task_id for vote in votes.new}
        systems = {side for vote in votes.new for side in (vote.first, vote.second)}
        yield (
            f"{done('add', dry_run=dry_run)} "
            f"{counted(len(votes.new), 'automated vote' if automated else 'human vote')} "
            f"by {counted(len(graders), 'grader')}, on {counted(len(tasks), 'task')} and "
            f"{counted(len(systems), 'system')}, to the {'' if stored.study else 'new '}"
            f"study “{study_name}”."
        )
    if known := len(votes.known):
        yield (
            f"{done('skip', dry_run=dry_run)} {counted(known, 'vote')} that "
            f"{is_or_are(known)} already in the study."
        )
    yield from closing(changes_anything=bool(votes.new), dry_run=dry_run)


def doubts(
    file: VoteFile, votes: Sorted, stored: Stored, *, spellings: dict[str, str], automated: bool
) -> Iterator[str]:
    yield from file.warnings
    if votes.known and votes.new:
        yield (
            f"The skipped votes ({_places(votes.known)}) match earlier ones in task, sample, "
            "sides, winner and grader. If they were really cast again, import this file once "
            "more and keep repeats (--keep-repeats)."
        )
    if votes.changed:
        yield (
            f"In {_places(votes.changed)}, the grader gave another verdict on the same pair in an "
            "earlier file. Both votes count."
        )
    if not votes.new:
        return
    if respelled := [
        f"{quoted(name)} as {quoted(spellings[key])}"
        for key, name in file.systems.items()
        if name != spellings[key]
    ]:
        yield f"A system keeps the spelling that it already has here: read {some_of(respelled)}."
    if stored.study and stored.study.is_imported:
        if new := [quoted(name) for key, name in spellings.items() if key not in stored.systems]:
            yield f"New to the study, unless misspelled: {some_of(new, most=8)}."
        yield from _respelled_tasks(file, stored)
    yield from _labels_left_out(file, stored)
    if not automated:
        yield from _graders_like_models(file, stored)
        yield from _graders_by_address(file, stored)
    yield from _systems_apart(file, stored)


def _places(votes: list[Vote]) -> str:
    return some_of([vote.place for vote in votes])


def _respelled_tasks(file: VoteFile, stored: Stored) -> Iterator[str]:
    """Spreadsheets turn 007 into 7, and pandas turns 7 into 7.0."""

    def plain(task_id: str) -> str:
        return task_id.casefold().removesuffix(".0").lstrip("0")

    known = {plain(task_id): task_id for task_id in stored.versions}
    if alike := [
        f"{quoted(task_id)} beside {quoted(known[plain(task_id)])}"
        for task_id in dict.fromkeys(vote.task_id for vote in file.votes)
        if task_id not in stored.versions and plain(task_id) in known
    ]:
        yield f"New task ids look like the study’s own, but are other tasks: {some_of(alike)}."


def _labels_left_out(file: VoteFile, stored: Stored) -> Iterator[str]:
    for noun, labels in (("sector", file.sectors), ("occupation", file.occupations)):
        if tasks := [
            quoted(task_id)
            for task_id, label in labels.items()
            if task_id in stored.versions
            and key_of(getattr(stored.versions[task_id], noun) or "") != key_of(label)
        ]:
            yield (
                f"A task keeps the {noun} that it first came with, even none, so the file’s is "
                f"not used for {some_of(tasks)}."
            )


def _graders_like_models(file: VoteFile, stored: Stored) -> Iterator[str]:
    systems = set(map(letters_of, file.systems))
    if names := [
        quoted(name)
        for key, name in file.graders.items()
        if key not in stored.graders and (_MODEL.match(key) or letters_of(key) in systems)
    ]:
        yield (
            f"The votes of {some_of(names)} count as a person’s, though the name is like a "
            "model’s. If a model cast them, import the file under a new study name, marked as "
            "automated (--automated), and exclude this grader here."
        )


def _graders_by_address(file: VoteFile, stored: Stored) -> Iterator[str]:
    new = (name for key, name in file.graders.items() if key not in stored.graders)
    if names := [quoted(name) for name in new if "@" in name]:
        yield (
            "An administrator’s results and exports show graders as the file names them: "
            f"{some_of(names)}. To keep addresses private, use pseudonyms in the file."
        )


def _systems_apart(file: VoteFile, stored: Stored) -> Iterator[str]:
    pairs = {(vote.first, vote.second) for vote in file.votes}
    pairs |= {(low, high) for _, _, low, high in stored.pairs}
    met = {side for pair in pairs if stored.baseline in pair for side in pair}
    if apart := [quoted(name) for key, name in file.systems.items() if key not in met]:
        yield f"With no vote against the baseline, there is no win rate for {some_of(apart)}."
