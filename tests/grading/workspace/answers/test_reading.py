"""From the form's controls to a judgment's fields, and back."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blindgrade.errors import Refusal
from grading.models import Judgment, Study
from grading.workspace.answers import (
    Questionnaire,
    answers_in,
    form_of,
    ranks_in_words,
    read_answers,
)
from grading.workspace.answers.questions import Asked
from grading.workspace.answers.rubric import Item, score_of

ITEMS = (Item(0, 2, "Has a title"), Item(1, -10, "Invents a figure"))
REASONS = ("Accuracy", "Formatting", "Something else")
EVERYTHING = Asked(confidence=True, reasons=REASONS, severity=True, specification=True)
THREE = Questionnaire(tuple("ABC"))


def ranked(*numbers):
    return {f"rank-{label}": str(n) for label, n in zip("ABCDEFGH", numbers, strict=False)}


def refusal(questionnaire, answers):
    with pytest.raises(Refusal) as caught:
        read_answers(questionnaire, answers, range(len(questionnaire.labels)))
    return str(caught.value)


OPINIONS = st.fixed_dictionaries(
    {
        "number": st.integers(1, 9),
        "marks": st.lists(st.sampled_from(Judgment.Mark.values), min_size=2, max_size=2),
        "reasons": st.sets(st.sampled_from(REASONS), min_size=1),
        "severity": st.sampled_from(Judgment.Severity.values),
    }
)


@given(st.lists(OPINIONS, min_size=2, max_size=8), st.data())
def test_what_is_said_of_a_deliverable_is_stored_with_it_in_any_display_order(opinions, data):
    order = data.draw(st.permutations(range(len(opinions))))
    shown = dict(zip("ABCDEFGH", (opinions[position] for position in order), strict=False))
    questionnaire = Questionnaire(tuple(shown), ITEMS, is_scored=True, asked=EVERYTHING)
    a, b = shown["A"]["number"], shown["B"]["number"]
    answers = {"confidence": "low", "specification": "well-specified"}
    answers["verdict"] = "tie" if a == b else "A" if a < b else "B"
    for label, opinion in shown.items():
        answers[f"rank-{label}"] = str(opinion["number"])
        answers[f"severity-{label}"] = opinion["severity"]
        answers |= {f"rubric-{at}-{label}": mark for at, mark in enumerate(opinion["marks"])}
        answers |= {f"reason-{label}-{REASONS.index(why)}": "on" for why in opinion["reasons"]}

    fields = read_answers(questionnaire, answers, order)

    numbers = sorted(one["number"] for one in opinions)
    best = numbers[0]
    assert fields == {
        "ranks": [numbers.index(one["number"]) + 1 for one in opinions],
        "rubric_marks": [one["marks"] for one in opinions],
        "reasons": [sorted(one["reasons"]) if one["number"] > best else [] for one in opinions],
        "severities": [one["severity"] if one["number"] > best else "" for one in opinions],
        "confidence": "low",
        "specification": "well-specified",
    }
    again = answers_in(questionnaire, Judgment(display_order=order, **fields))
    assert read_answers(questionnaire, again, order) == fields
    assert form_of(questionnaire, again).in_words == ranks_in_words(fields["ranks"], order)


def test_answers_that_were_not_asked_for_are_not_stored():
    unasked = {"confidence": "low", "severity-B": "bad", "reason-B-0": "on", "rubric-0-A": "met"}
    assert read_answers(Questionnaire(("A", "B"), ITEMS), {"verdict": "A"} | unasked, [1, 0]) == {
        "ranks": [2, 1],
        "rubric_marks": [],
        "reasons": [],
        "severities": [],
        "confidence": "",
        "specification": "",
    }


def test_any_numbers_become_competition_ranks():
    four = Questionnaire(tuple("ABCD"))
    assert read_answers(four, ranked(0, 7.5, 7.5, 10**30), range(4))["ranks"] == [1, 2, 2, 4]


@pytest.mark.parametrize("junk", ["", "first", "nan", "inf", "1\x00", "²", "9" * 5000], ids=len)
def test_what_is_not_a_number_is_no_rank(junk):
    assert refusal(THREE, ranked(1, junk, 2)) == "Give B a place in your ranking."
    assert form_of(THREE, ranked(1, junk, 2)).in_words == "A, then C (B not ranked yet)"


def test_a_pairs_verdict_does_not_rank_three():
    assert refusal(THREE, {"verdict": "A"}) == "Give A, B and C a place in your ranking."


def test_a_half_made_ranking_keeps_its_places():
    def places(answers):
        return [rank.place for rank in form_of(THREE, answers).ranking.ranks]

    assert places({}) == [None, None, None]
    assert places({"rank-B": "3"}) == [None, 3, None]
    assert places(ranked(30, 10, 30)) == [2, 1, 2]


@pytest.mark.parametrize(
    ("ranks", "order", "words"),
    [
        ([1, 2], [1, 0], "B is better"),
        ([1, 1], [0, 1], "They are equally good"),
        ([1, 2, 2], [2, 0, 1], "B, then A and C equal"),
        ([1, 1, 1], [0, 1, 2], "A, B and C equal"),
        ([4, 1, 1, 3], [0, 1, 2, 3], "B and C equal, then D, then A"),
    ],
)
def test_ranks_in_words(ranks, order, words):
    assert ranks_in_words(ranks, order) == words


def test_a_refusal_names_everything_that_is_missing_or_not_on_offer():
    questionnaire = Questionnaire(tuple("ABC"), ITEMS, is_scored=True, asked=EVERYTHING)
    marks = {f"rubric-{at}-{label}": "met" for at in (0, 1) for label in "ABC"}
    junk = {"rubric-1-C": "maybe", "confidence": "\x00", "severity-A": "x", "reason-A-3": "on"}
    assert refusal(questionnaire, ranked(2, 1) | marks | junk) == (
        "Give C a place in your ranking. Under Rubric, finish scoring item 2. "
        "Under Questions, say why A is weaker. Say how serious A’s shortcomings are. "
        "Say how sure you are of your verdict. Say whether the request said enough to do the work."
    )


def test_a_refusal_counts_a_long_rubric_instead_of_listing_it():
    items = tuple(Item(position, 1, "Is right") for position in range(137))
    assert refusal(Questionnaire(("A", "B"), items, is_scored=True), {"verdict": "A"}) == (
        "Under Rubric, finish scoring items 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 127 more."
    )


def test_a_tie_needs_no_reasons():
    questionnaire = Questionnaire(("A", "B"), asked=Asked(reasons=REASONS, severity=True))
    fields = read_answers(questionnaire, {"verdict": "tie"}, [0, 1])
    assert (fields["reasons"], fields["severities"]) == ([[], []], ["", ""])


def test_something_else_is_offered_once_and_last():
    assert Asked.by(Study(loss_reasons=["something else", "Tone"])).reasons == (
        "Tone",
        "Something else",
    )
    assert Asked.by(Study()).reasons == ()


def test_a_score_leaves_out_what_cannot_be_judged_and_takes_faults_off():
    scores = [2, 3, 5, -10, -4, -1, 1]
    marks = ["met", "not-met", "cannot-judge", "met", "not-met", "cannot-judge", ""]
    assert score_of(scores, marks) == (-8, 5, 3)
