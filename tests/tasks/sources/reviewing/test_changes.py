from hypothesis import given
from hypothesis import strategies as st

from tasks.sources.reviewing.content.changes import changes_between
from tasks.sources.reviewing.content.word_diff import abridged, word_diff
from tests.reviewing import hand_in_again, review, rubric

TEXTS = st.lists(st.sampled_from([*"ab .\n!é€", "1,200.50", "it’s", "\r\n", "  "])).map("".join)


def marked(pieces):
    marks = {"removed": "[-{}-]", "added": "[+{}+]"}
    return "".join(marks.get(kind, "{}").format(text) for kind, text in pieces)


@given(TEXTS, TEXTS)
def test_a_diff_spells_both_texts(old, new):
    pieces = word_diff(old, new)

    assert "".join(text for kind, text in pieces if kind != "added") == old
    assert "".join(text for kind, text in pieces if kind != "removed") == new


def test_a_figure_is_one_word_and_neighbouring_changes_are_one():
    pieces = word_diff("Pay $1,200.50 by next Friday. Sign.", "Pay $1,250.50 by this Monday. Sign.")

    assert (
        marked(pieces) == "Pay $[-1,200.50-][+1,250.50+] by [-next Friday-][+this Monday+]. Sign."
    )


def test_a_long_text_shows_only_the_words_near_its_changes():
    old = " ".join(f"Sentence {number} is here." for number in range(2000))
    new = old.replace("e 5 is", "e 5 was").replace("e 1990 is", "e 1990 was")

    shown = marked(abridged(word_diff(old, new)))

    assert shown.count("[-is-][+was+]") == 2
    assert len(shown) < 800


def test_texts_that_are_all_repeats_are_replaced_whole_and_not_matched_for_minutes():
    pieces = word_diff("a b " * 50_000, "b a a " * 30_000)

    assert [piece.kind for piece in pieces if piece.kind != "same"] == ["removed", "added"]


def test_changes_name_texts_files_items_and_hours_but_no_deliverables_file(team):
    draft = team.handed_in(
        references={"Chart.txt": b"old", "Labs.txt": b"labs", "Spare.txt": b"spare"},
        work={"Plan by Jo Doe.txt": b"old plan"},
        rubric=rubric((2, "Lists each medicine"), (1, "Is kind"), (-3, "Gives a wrong dose")),
    )
    review(draft, team.generalist, "returned")
    draft.files.filter(name__in=["Labs.txt", "Spare.txt"]).delete()
    hand_in_again(
        draft,
        prompt="Write a discharge plan for a patient who goes home on Monday.",
        hours="4.5",
        references={"Chart.txt": b"new", "Results.txt": b"labs", "Diet.txt": b"diet"},
        work={"Plan by Jo Doe.txt": b"new plan"},
        rubric=rubric((5, "Names a date"), (2, "Lists each medicine"), (-4, "Gives a wrong dose")),
    )

    changes = changes_between(*draft.revisions.all())

    assert [(change.label, marked(change.pieces)[-36:]) for change in changes] == [
        ("Request", "ho goes home on [-Friday-][+Monday+]."[-36:]),
        ("Reference file replaced", "Chart.txt"),
        ("Reference file renamed", "[-Labs.txt-][+Results.txt+]"),
        ("Reference file added", "[+Diet.txt+]"),
        ("Deliverable file (.txt) replaced", ""),
        ("Reference file removed", "[-Spare.txt-]"),
        ("Rubric item 1 added", "[+[+5] Names a date+]"),
        ("Rubric item 3 changed", "[-[-3]-][+[-4]+] Gives a wrong dose"),
        ("Former rubric item 2 removed", "[-[+1] Is kind-]"),
        ("Hours", "[-3-][+4.5+]"),
    ]
