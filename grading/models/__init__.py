from grading.models.assignments import Assignment, Worksheet
from grading.models.comparisons import Candidate, Comparison, Seat, Substitute, Withheld
from grading.models.graders import Enrollment, Grader, PastExposure
from grading.models.imports import VoteImport
from grading.models.judgments import Guess, Judgment
from grading.models.practice import PracticeAttempt, PracticePair
from grading.models.studies import Study

__all__ = [
    "Assignment",
    "Candidate",
    "Comparison",
    "Enrollment",
    "Grader",
    "Guess",
    "Judgment",
    "PastExposure",
    "PracticeAttempt",
    "PracticePair",
    "Seat",
    "Study",
    "Substitute",
    "VoteImport",
    "Withheld",
    "Worksheet",
]
