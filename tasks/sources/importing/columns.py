"""The columns of GDPval's tables."""

import difflib
from collections.abc import Sequence

from blindgrade.tables.problems import quoted

FILE_COLUMNS = ("reference_files", "deliverable_files")
RUBRIC_COLUMNS = ("rubric_json", "rubric_pretty")
WORK_COLUMNS = ("deliverable_files", "deliverable_text")
SUBMISSION_COLUMNS = ("task_id", *WORK_COLUMNS)
TASK_COLUMNS = (
    "task_id",
    "prompt",
    "short_prompt",
    "sector",
    "occupation",
    "expert_hours",
    "expert_cost",
    "reference_files",
    *RUBRIC_COLUMNS,
    *WORK_COLUMNS,
)
_LINK_COLUMNS = (
    "reference_file_urls",
    "reference_file_hf_uris",
    "deliverable_file_urls",
    "deliverable_file_hf_uris",
)


def misnamed_columns(present: Sequence[str], *, wanted: Sequence[str]) -> list[str]:
    """Point out a column that is ignored, though it seems meant as one that is missing."""
    missing = [name for name in wanted if name not in present]
    sentences = []
    for name in present:
        if name in TASK_COLUMNS or name in _LINK_COLUMNS:
            continue
        near = difflib.get_close_matches(name.lower(), missing, n=2, cutoff=0.7)
        near = near or [other for other in missing if name.lower() in other.split("_")]
        if near:
            sentences.append(
                f"The column {quoted(name)} is ignored. Should it be named {' or '.join(near)}?"
            )
    return sentences
