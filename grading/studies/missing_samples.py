"""Generated samples that a study would have compared, had they been made."""

from collections.abc import Iterable

from grading.models import Study
from grading.studies.models import MissingSamples
from tasks.sources.generating.missing import missing_samples
from tasks.sources.models import System


def record_missing_samples(*, study: Study, systems: Iterable[System]) -> None:
    """Call it as their comparisons are fixed. A later retry adds nothing to the study, so it must
    not change the count."""
    missing = missing_samples(task_set=study.task_set, systems=systems)
    MissingSamples.objects.bulk_create(
        MissingSamples(study=study, system_id=system, version_id=version, count=count)
        for (system, version), count in missing.items()
    )
