import io
import wave

import pytest

from grading.autograder.gathering import case_of
from grading.models import Study
from grading.studies.contents import contents_of
from grading.studies.deciding import Choice, decide
from grading.studies.holds import held_files
from tests import cast
from tests.judging import judge_at, judged, says, text_study
from tests.model_server import error
from tests.previewing import png

pytestmark = pytest.mark.django_db


def silence():
    with wave.open(sound := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(1600))
    return sound.getvalue()


def study_with(folder, files, **columns):
    work = [{"task_id": "a", "deliverable_files": files, **columns}]
    return text_study(folder, "a", work={"new": work})


def test_sound_is_ungradable_and_costs_nothing(tmp_path, server):
    [one] = judged(study_with(tmp_path, {"song.wav": silence()}), judge_at(server))

    assert (one.outcome, one.judgment, server.requests) == ("ungradable", None, [])
    assert one.reason == f"The judge cannot perceive audio in {one.left_out[0]['name']}."


def test_a_picture_is_ungradable_only_for_a_judge_that_cannot_see(tmp_path, server):
    study = study_with(tmp_path, {"poster.png": png()})
    server.script = [says("tie")]

    blind, seeing = judged(study, judge_at(server, "blind", sees_images=False), judge_at(server))

    assert (blind.outcome, seeing.outcome) == ("ungradable", "judged")
    assert [request.pictures for request in server.requests] == [1, 1]

    # Too small a context may be mended, so that is a failure, which can be retried.
    server.script = lambda request: error(413) if request.pictures else says("tie")
    cramped = judged(study, judge_at(server, "cramped"))[-1]

    assert (cramped.outcome, "no room for its pictures" in cramped.reason) == ("failed", True)


def test_a_closing_message_and_a_broken_file_are_given_as_a_grader_gets_them(tmp_path):
    study = study_with(tmp_path, {"broken.pdf": b"\0\1\2"}, deliverable_text="Hope this helps!")
    [held] = held_files(contents_of(study))
    decide(study=study, file_id=held.id, choice=Choice.CANNOT_OPEN)
    cast.run_jobs()

    def texts():
        sides = case_of(study.comparisons.get().pk).candidates
        return {exhibit.reading.sections[0].text for side in sides for exhibit in side}

    assert texts() == {"Work by old on a.", "[This file cannot be opened.]"}
    Study.objects.update(show_closing_text=True)
    assert "Hope this helps!" in texts()
