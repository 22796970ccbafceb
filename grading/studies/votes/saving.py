"""Writing votes, and the placeholders that they need. The caller holds the lock on imports."""

import hashlib
import secrets
from collections.abc import Iterator

from django.utils import timezone

from accounts.occupations import occupation_titled
from grading.models import Candidate, Comparison, Enrollment, Grader, Judgment, Study, VoteImport
from grading.studies.models import StudySystem
from grading.studies.votes.bulk import insert, insert_for_ids
from grading.studies.votes.cells import Winner, key_of
from grading.studies.votes.reading import Vote, VoteFile
from grading.studies.votes.stored import Pair, Stored, Version, Work
from tasks.models import Deliverable, TaskSet, TaskVersion
from tasks.models.task_sets import PLACEHOLDER_MARK
from tasks.sources.importing.saving import save_system
from tasks.sources.models import EXPERT, Origin, System


def create_imported_study(name: str) -> Study:
    task_set = TaskSet.objects.create(name=f"{PLACEHOLDER_MARK}votes {secrets.token_hex(6)}")
    return Study.objects.create(
        name=name,
        task_set=task_set,
        is_imported=True,
        state=Study.State.OPEN,
        opened_at=timezone.now(),
        design=Study.Design.ALL_PAIRS,
        rubric=Study.Rubric.HIDDEN,
        graders_per_comparison=1,
    )


def system_spellings(file: VoteFile) -> dict[str, str]:
    """Systems are shared by all studies, so one that exists keeps its spelling."""
    names = [*System.objects.order_by("-pk").values_list("name", flat=True), EXPERT]
    known = {key_of(name): name for name in names}
    return {key: known.get(key, name) for key, name in file.systems.items()}


def save_votes(*, record: VoteImport, votes: list[Vote], file: VoteFile, stored: Stored) -> None:
    """`stored` grows with what is saved."""
    study = record.study
    _save_systems(study, file, stored)
    _save_graders(study, file, stored, automated=record.is_automated)
    _save_tasks(study, file, stored)
    _save_pairs(study, votes, stored)
    fields = ("comparison", "grader", "ranks", "display_order", "tie_kind", "critique")
    insert(Judgment, fields, _judgment_rows(votes, stored), vote_import=record)


def _save_systems(study: Study, file: VoteFile, stored: Stored) -> None:
    spellings = system_spellings(file)
    new = {key: save_system(name) for key, name in spellings.items() if key not in stored.systems}
    StudySystem.objects.bulk_create(
        StudySystem(study=study, system=system, is_baseline=key == stored.baseline)
        for key, system in new.items()
    )
    stored.systems |= new


def _save_graders(study: Study, file: VoteFile, stored: Stored, *, automated: bool) -> None:
    new = {key: name for key, name in file.graders.items() if key not in stored.graders}
    rows = [(name,) for name in new.values()]
    among = Grader.objects.filter(study=study)
    ids = insert_for_ids(among, ["name"], rows, study=study, is_automated=automated)
    stored.graders |= {key: Grader(pk=pk) for key, pk in zip(new, ids, strict=True)}
    if not automated:  # an enrollment is what an exclusion is kept on
        insert(Enrollment, ["grader"], [(pk,) for pk in ids], study=study)


def _save_tasks(study: Study, file: VoteFile, stored: Stored) -> None:
    task_ids = dict.fromkeys(vote.task_id for vote in file.votes)
    new = [task_id for task_id in task_ids if task_id not in stored.versions]
    tasks = insert_for_ids(
        study.task_set.tasks.all(),
        ("external_id", "identity"),
        [(one, hashlib.sha256(f"{study.task_set}\n{one}".encode()).hexdigest()) for one in new],
        task_set=study.task_set,
    )
    titles = dict.fromkeys(file.occupations[one] for one in new if one in file.occupations)
    occupations = {title: occupation_titled(title).pk for title in titles}
    spellings = {key_of(version.sector): version.sector for version in stored.versions.values()}
    sectors = [file.sectors.get(one, "") for one in new]
    sectors = [spellings.setdefault(key_of(sector), sector) for sector in sectors]
    versions = insert_for_ids(
        TaskVersion.objects.filter(task__task_set=study.task_set),
        ("task", "sector", "occupation"),
        [
            (task, sector, occupations.get(file.occupations.get(one, "")))
            for one, task, sector in zip(new, tasks, sectors, strict=True)
        ],
        number=1,
    )
    for one, pk, sector in zip(new, versions, sectors, strict=True):
        stored.versions[one] = Version(pk, sector, file.occupations.get(one))


def _save_pairs(study: Study, votes: list[Vote], stored: Stored) -> None:
    pairings = dict.fromkeys(v.pairing for v in votes)
    new = {
        (task_id, sample, low, high): (Work(task_id, low, sample), Work(task_id, high, sample))
        for task_id, sample, low, high in pairings
        if (task_id, sample, low, high) not in stored.pairs
    }
    _save_deliverables(study, [work for sides in new.values() for work in sides], stored)
    rows = [(stored.versions[pairing[0]].pk,) for pairing in new]
    ids = insert_for_ids(Comparison.objects.filter(study=study), ["version"], rows, study=study)
    candidates = (
        (comparison, position, stored.deliverables[work])
        for comparison, sides in zip(ids, new.values(), strict=True)
        for position, work in enumerate(sides)
    )
    insert(Candidate, ("comparison", "position", "deliverable"), candidates)
    stored.pairs |= {pairing: Pair(pk, pairing[2]) for pairing, pk in zip(new, ids, strict=True)}


def _save_deliverables(study: Study, works: list[Work], stored: Stored) -> None:
    new = [work for work in dict.fromkeys(works) if work not in stored.deliverables]
    versions = [stored.versions[work.task_id].pk for work in new]
    among = Deliverable.objects.filter(version__task__task_set=study.task_set)
    ids = insert_for_ids(among, ["version"], [(version,) for version in versions])
    origins = (
        (deliverable, version, stored.systems[work.system].pk, work.sample)
        for deliverable, version, work in zip(ids, versions, new, strict=True)
    )
    insert(Origin, ("deliverable", "version", "system", "sample"), origins)
    stored.deliverables |= dict(zip(new, ids, strict=True))


def _judgment_rows(votes: list[Vote], stored: Stored) -> Iterator[tuple[object, ...]]:
    for vote in votes:
        pair = stored.pairs[vote.pairing]
        in_order = vote.first == pair.first
        ranks = "[1, 2]" if (vote.winner == Winner.FIRST) == in_order else "[2, 1]"
        yield (
            pair.comparison_id,
            stored.graders[vote.grader].pk,
            "[1, 1]" if vote.winner == Winner.TIE else ranks,
            "[0, 1]" if in_order else "[1, 0]",
            vote.tie_kind,
            vote.critique,
        )
