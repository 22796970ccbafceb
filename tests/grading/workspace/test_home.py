import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from grading.models import Assignment
from grading.studies.controls.pausing import pause_study, resume_study
from grading.studies.opening import lock_study
from grading.workspace import history
from grading.workspace.home import duration_in_words
from tests import cast
from tests.cast import grade, next_pair, page, words

pytestmark = pytest.mark.django_db


def test_the_home_page_says_where_a_grader_stands(tmp_path):
    tasks = [cast.task(name) for name in "abc"]
    study = cast.running_study(tmp_path, tasks, name="Zq", quota=2, instructions="Be **fair**.")
    client = cast.grader(study)

    def home():
        return words(client.get("/grade/"))

    assert "Instructions Be fair" in home()
    assert "Zq" not in home()
    assert "Graded 0 Open to you 2 Active time 0 min 0 of the 2" in home()
    grade(client, next_pair(client))
    Assignment.objects.update(active_seconds=3900)
    assert "Graded 1 Open to you 1 Active time 1 h 5 min 1 of the 2" in home()
    pause_study(study=study)
    assert "Grading is paused" in home()
    resume_study(study=study)
    url = next_pair(client)
    assert "You have a pair in hand Registered Nurses Do the work of task" in home()
    grade(client, url)
    assert "You have done your share" in home()
    lock_study(study=study)
    assert "Your study has closed" in home()


def test_a_draft_of_nothing_but_a_note_is_kept(tmp_path):
    study = cast.running_study(tmp_path, [cast.task("a")])
    client = cast.grader(study)
    url = next_pair(client)
    client.post(f"{url}draft/", {"note-1": "Row 4"})
    lock_study(study=study)
    link = page(client.get("/grade/")).find("a", string="Your draft is kept.")
    assert link["href"] == f"{url}#verdict"


def test_past_verdicts_come_newest_first_in_pages_at_a_constant_cost(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "PAGE_SIZE", 3)
    prompt = "# Brief\n\nYou are a **nurse**. " + "Write it all down. " * 50
    tasks = [cast.task(name, prompt=prompt) for name in "abcd"]
    client = cast.grader(cast.running_study(tmp_path, tasks, ask_guess=True))
    costs = set()
    for verdict in ("A", "B", "tie", "B"):
        grade(client, next_pair(client), verdict)
        with CaptureQueriesContext(connection) as queries:
            client.get("/grade/")
        costs.add(len(queries))
        if verdict == "tie":
            assert len(costs) == 1

    def column(number, at):
        cells = page(client.get("/grade/", {"page": at})).select(f"td:nth-child({number})")
        return [" ".join(cell.text.split()) for cell in cells]

    assert column(3, "\x00") == ["B is better", "They are equally good", "B is better"]
    assert column(3, "2") == column(3, "9" * 30) == ["A is better"]
    (request,) = column(1, "2")
    assert request.startswith("Registered Nurses Brief You are a nurse. Write it")
    assert request.endswith("…")


def test_details_go_with_a_pair_that_is_handed_back(tmp_path):
    client = cast.grader(cast.running_study(tmp_path, [cast.task("a")]))
    url = next_pair(client)
    assert page(client.get(url)).select_one("#hand-back [name=details]")
    client.post(f"{url}hand-back/", {"reason": "wont-open", "details": "B-1 is blank"})
    assert cast.assignment_at(url).exit_details == "B-1 is blank"


@pytest.mark.parametrize(
    ("seconds", "said"), [(29, "0 min"), (3590, "1 h"), (3660, "1 h 1 min"), (86_399, "24 h")]
)
def test_durations_are_rounded_to_the_minute(seconds, said):
    assert duration_in_words(seconds) == said
