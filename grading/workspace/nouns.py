"""What a grader's pages call a comparison."""

from collections.abc import Iterable

from grading.models import Assignment, Study


def noun_for(sides: int) -> str:
    return "ranking" if sides > 2 else "pair"


def noun_in(studies: Iterable[Study]) -> str:
    """One word for the comparisons of all these studies."""
    rank = {study.design == Study.Design.RANKING for study in studies}
    if len(rank) > 1:
        return "comparison"
    return "ranking" if True in rank else "pair"


def said_of(assignment: Assignment, sentence: str) -> str:
    """Our own sentence about a pair, as it reads for this assignment."""
    return sentence.replace("pair", noun_for(len(assignment.seat.display_order)))
