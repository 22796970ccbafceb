"""Votes that were cast elsewhere, as judgments of a study."""

from grading.studies.votes.importing import import_judgments
from grading.studies.votes.report import VoteReport

__all__ = ["VoteReport", "import_judgments"]
