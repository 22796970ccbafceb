"""What a study asks of a grader besides a critique: ranks, rubric marks and questions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from blindgrade.errors import Refusal
from grading.models import Judgment, Study
from grading.workspace.verdicts import LABELS, VERDICTS, ranks_for, verdict_for
from tasks.models import TaskVersion

Answers = Mapping[str, str]
"""The form's controls by name, `verdict` among them. An unanswered one is absent or empty."""


@dataclass(frozen=True)
class Questionnaire:
    """What one grading page asks."""

    labels: tuple[str, ...]

    @classmethod
    def of(cls, study: Study, version: TaskVersion, *, sides: int) -> "Questionnaire":
        return cls(labels=tuple(LABELS[:sides]))


@dataclass(frozen=True)
class Form:
    """A questionnaire with its answers filled in, for templates."""

    in_words: str
    has_rubric: bool = False
    has_questions: bool = False


def form_of(questionnaire: Questionnaire, answers: Answers) -> Form:
    return Form(in_words=VERDICTS.get(answers.get("verdict", ""), ""))


def read_answers(
    questionnaire: Questionnaire, answers: Answers, display_order: Sequence[int]
) -> dict[str, Any]:
    """A judgment's fields. It refuses, in a grader's words, if an answer is missing."""
    if answers.get("verdict") not in VERDICTS:
        raise Refusal("Choose whether A is better, B is better, or they are equally good.")
    return {"ranks": ranks_for(answers["verdict"], display_order)}


def answers_in(questionnaire: Questionnaire, judgment: Judgment) -> dict[str, str]:
    """The inverse of `read_answers`."""
    return {"verdict": verdict_for(judgment.ranks, judgment.display_order)}


def ranks_in_words(ranks: Sequence[int], display_order: Sequence[int]) -> str:
    return VERDICTS[verdict_for(ranks, display_order)]
