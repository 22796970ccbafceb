from grading.models.comparisons import Candidate, Comparison, Seat, Substitute, Withheld
from grading.models.judgments import Assignment, Enrollment, Grader, Judgment
from grading.models.studies import Study

__all__ = [
    "Assignment",
    "Candidate",
    "Comparison",
    "Enrollment",
    "Grader",
    "Judgment",
    "Seat",
    "Study",
    "Substitute",
    "Withheld",
]
