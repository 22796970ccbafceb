from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from grading.models import Judgment
from grading.workspace import notes
from grading.workspace.desk import Desk
from tests.cast import assignment_at, grader, next_pair, page, running_study, task, words

pytestmark = pytest.mark.django_db

VERDICT = {"verdict": "A", "critique": "It is clearer."}


@pytest.fixture
def pair(tmp_path):
    files = {"work.txt": "one\ntwo\nthree\n"}
    work = {"deliverable_files": files, "deliverable_text": "A closing message."}
    tasks = [task("t", reference_files={"brief.md": "First.\n\nSecond."}, deliverable_files=files)]
    client = grader(running_study(tmp_path, tasks, {"model": [{"task_id": "t", **work}]}))
    return client, next_pair(client)


def note(name, text, pin=""):
    return {f"note-{name}": text, f"pin-{name}": pin}


def stored(*keys):
    return [tuple(each[key] for key in keys) for each in Judgment.objects.get().notes]


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_notes_are_stored_by_position_in_the_order_written_and_can_be_read_back(pair, order):
    client, url = pair
    assignment = assignment_at(url)
    type(assignment.seat).objects.filter(pk=assignment.seat_id).update(display_order=order)
    answers = (
        note(10, " Wrong dose.\r\nTwice. ", "label=B&file=1&line=2&quote=two&words=forged")
        | note(9, "Out of date.", "label=reference&file=1&paragraph=2")
        | note(11, " \n", "label=A&file=1")
        | note(12, "Tidy.", "label=A&file=1")
        | note(13, "", "label=A&file=1")
        | {"pin-13-deleted": "Thought better of it."}
        | {"note-14": "Both are long.", "pin-14-typed": "everywhere"}
    )
    client.post(url, VERDICT | answers)
    assert stored("position", "file", "place", "text") == [
        (None, "brief.md", "paragraph 2", "Out of date."),
        (order[1], "B-1.txt", "line 2, “two”", "Wrong dose.\nTwice."),
        (order[0], "A-1.txt", "", "Tidy."),
        (None, "", "everywhere", "Both are long."),
    ]
    judgment, desk = Judgment.objects.get(), Desk.of(assignment_at(url), url=url)
    assert notes.read_notes(desk, notes.notes_in(judgment), order) == judgment.notes
    closed = page(client.get(url)).select_one(".notes")
    assert closed.select("textarea, input, button") == []
    assert closed.select(".note")[1]["data-place"] == "label=B&file=1&line=2&quote=two"


def test_a_note_whose_pin_cannot_be_read_keeps_its_text(pair):
    client, url = pair
    nowhere = ["", "%00%ff&&=", "label=C&file=1", "label=A&file=2", "label=A&file=" + "9" * 9000]
    # The model's closing message is not on show, so a pin must not tell which side has one.
    nowhere += [f"label={label}&file=0&paragraph=1" for label in ("A", "B", "reference")]
    pins = [*nowhere, "label=A&file=1&line=4", "label=A&file=1&quote=%00" + "q" * 9000]
    answers = {}
    for number, pin in enumerate(pins):
        answers |= note(number, f"Text {number}", pin)
    client.post(f"{url}draft/", answers)
    assert len(page(client.get(url)).select(".notes-list .note")) == len(pins)
    client.post(url, VERDICT | answers)
    places = [("", "")] * len(nowhere) + [("A-1.txt", ""), ("A-1.txt", f"“{'q' * 199}…”")]
    assert stored("file", "place") == places
    assert stored("text") == [(f"Text {number}",) for number in range(len(pins))]


@pytest.mark.parametrize(
    ("answers", "refusal"),
    [
        ({f"note-{n}": "x" for n in range(101)}, "You have 101 notes, and 100 is the most."),
        ({"note-1": "x", "note-2": "y" * 5001}, "Note 2 has 5,001 characters, and 5,000 is"),
        ({"note-1": "x", "pin-1-typed": "y" * 201}, "The place typed for note 1 is longer than"),
    ],
    ids=["many", "long", "place"],
)
def test_a_limit_refuses_the_submit_and_keeps_every_note(pair, answers, refusal):
    client, url = pair
    response = client.post(url, VERDICT | answers)
    assert refusal in words(response)
    assert not Judgment.objects.exists()
    kept = [box.text.strip() for box in page(response).select(".notes-list textarea")]
    assert kept == [text for name, text in answers.items() if name.startswith("note-")]
    assert page(response).select_one("[data-most]")["data-most"] == str(notes.MOST_NOTES)
    assert page(response).select_one("[data-longest]")["data-longest"] == str(notes.LONGEST_NOTE)


def test_more_notes_on_a_file_cost_no_more_queries(pair):
    _, url = pair

    def queries(count):
        desk = Desk.of(assignment_at(url), url=url)
        answers = {}
        for number in range(count):
            answers |= note(number, "x", urlencode({"label": "A", "file": 1, "line": 1}))
        with CaptureQueriesContext(connection) as captured:
            assert len(notes.notes_of(desk, answers)) == count
        return len(captured)

    assert queries(30) == queries(1)
