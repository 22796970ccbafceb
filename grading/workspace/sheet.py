from dataclasses import dataclass

from grading.models import Assignment
from grading.workspace.answers import Form
from grading.workspace.notes import Note
from grading.workspace.submitting import why_closed, why_stop
from grading.workspace.verdicts import VERDICTS, verdict_for


@dataclass(frozen=True)
class Sheet:
    """The grader's own side of the page: what they have chosen and typed."""

    verdict: str = ""
    critique: str = ""
    revision: int = 0
    other_texts: tuple[str, ...] = ()
    closed: str = ""
    submitted: bool = False
    error: str = ""
    trial: bool = False
    form: Form | None = None
    notes: tuple[Note, ...] = ()

    verdicts = tuple(VERDICTS.items())
    exits = tuple(Assignment.Exit.choices)

    @property
    def verdict_in_words(self) -> str:
        return VERDICTS.get(self.verdict, "")

    @classmethod
    def of(cls, assignment: Assignment, *, error: str = "") -> "Sheet":
        verdict, critique = assignment.draft_verdict, assignment.draft_critique
        others = list(assignment.displaced_critiques)
        submitted = assignment.state == Assignment.State.SUBMITTED
        if submitted:
            others.append(critique)
            judgment = assignment.judgment
            verdict = verdict_for(judgment.ranks, judgment.display_order)
            critique = judgment.critique
        # A refused submit keeps its form even if the pair is withdrawn, so that it can be mended.
        closed = why_closed(assignment, assignment.seat.study) if error else why_stop(assignment)
        return cls(
            verdict=verdict,
            critique=critique,
            revision=assignment.draft_revision,
            other_texts=tuple(text for text in others if text.strip() not in critique),
            closed=closed,
            submitted=submitted,
            error=error,
        )
