"""The way in, for the command, the page and scripts."""

from collections.abc import Mapping
from pathlib import Path

from accounts import audit
from accounts.models import Person
from accounts.names import clean_name
from blindgrade.tables.problems import printable
from grading.models import Study, VoteImport
from grading.studies.votes.cells import key_of
from grading.studies.votes.checks import check_study, check_votes
from grading.studies.votes.overlap import sort_votes, with_stored_task_ids
from grading.studies.votes.reading import read_votes
from grading.studies.votes.report import VoteReport, doubts, summary
from grading.studies.votes.saving import create_imported_study, save_votes, system_spellings
from grading.studies.votes.stored import stored_in
from tasks.sources.importing.saving import import_transaction


def import_judgments(
    *,
    path: Path,
    study_name: str,
    baseline_name: str = "",
    automated: bool = False,
    keep_repeats: bool = False,
    dry_run: bool = False,
    file_name: str = "",
    actor: Person | None = None,
    mapping: Mapping[str, str] | None = None,
    sheet: str = "",
) -> VoteReport:
    """Add all of a file's votes that the study lacks, or none. Only a new study needs a baseline.

    With `keep_repeats`, votes are added even if another file brought the same ones.
    `mapping` and `sheet` are those of `blindgrade.tables.read_table`.
    """
    study_name = clean_name(study_name, of="study")
    file = read_votes(path, mapping=mapping, sheet=sheet)
    with import_transaction():
        if study := _hold_study_named(study_name):
            check_study(study, automated=automated)
            study_name = study.name
        stored = stored_in(study)
        file = with_stored_task_ids(file, stored)
        check_votes(file, stored, baseline_name=baseline_name, automated=automated)
        stored.baseline = stored.baseline or key_of(baseline_name)
        votes = sort_votes(file, stored, automated=automated, keep_repeats=keep_repeats)
        lines = tuple(
            summary(votes, stored, study_name=study_name, automated=automated, dry_run=dry_run)
        )
        spellings = system_spellings(file)
        warnings = tuple(doubts(file, votes, stored, spellings=spellings, automated=automated))
        if votes.new and not dry_run:
            if study is None:
                study = create_imported_study(study_name)
                audit.record("study.created", actor=actor, study=study.pk)
            record = VoteImport.objects.create(
                study=study,
                file_name=printable(file_name or path.name)[:255],
                fingerprint=file.fingerprint,
                is_automated=automated,
                rows=len(file.votes),
                added=len(votes.new),
            )
            save_votes(record=record, votes=votes.new, file=file, stored=stored)
            audit.record(
                "judgments.imported",
                actor=actor,
                study=study.pk,
                file=record.file_name,
                judgments=record.added,
                automated=automated,
            )
    return VoteReport(
        study=study,
        added=len(votes.new),
        already_there=len(votes.known),
        lines=lines,
        warnings=warnings,
    )


def _hold_study_named(name: str) -> Study | None:
    """With its row lock, so that it cannot be locked or given a system meanwhile."""
    names = Study.objects.order_by("pk").values_list("pk", "name")
    alike = [pk for pk, other in names if other == name]
    alike = alike or [pk for pk, other in names if key_of(other) == key_of(name)]
    return Study.objects.select_for_update(no_key=True).filter(pk__in=alike[:1]).first()
