from decimal import Decimal

import pytest
from django.core.management import call_command

from blindgrade.errors import Refusal
from grading.studies.autograding import controls
from tasks.inference.caps import Caps
from tests import cast
from tests.generation import A_DOLLAR_A_REPLY
from tests.judging import judge_at, judged, prefers, text_study
from tests.model_server import error

pytestmark = pytest.mark.django_db


def test_a_judge_that_is_given_up_frees_the_batch_and_its_cap_and_can_come_back(tmp_path, server):
    study, admin = text_study(tmp_path, "a", "b"), cast.administrator()
    tab, cap = f"/studies/{study.pk}/autograder/", Caps(cost_cap=Decimal(9))
    unpriced, priced = judge_at(server, "one"), judge_at(server, "two", prices=A_DOLLAR_A_REPLY)
    # Its key is revoked after one comparison and a half.
    server.script = lambda request: (
        error(401)
        if request.model == "one" and len(server.requests) > 3
        else prefers("new")(request)
    )
    judged(study, unpriced, priced)
    page = admin.get(tab)
    assert "turned away was from “one (prompt 1)”" in cast.words(page)
    assert "has 1 comparison left in this batch" in cast.words(
        admin.get(f"{tab}estimate/?system={priced.pk}")
    )
    with pytest.raises(Refusal, match=r"“one \(prompt 1\)” has work left.*give it up"):
        controls.resume_autograding(study=study, caps=cap)

    action = cast.page(page).select_one("button[value^=give-up]")["value"]
    words = cast.words(admin.post(tab, {"action": action}, follow=True))
    assert "Gave up 1 comparison of “one (prompt 1)”" in words
    assert "one (prompt 1) given up one 1 of 2" in words
    assert "401" not in words
    assert "gave up 1 job of judging by one (prompt 1)" in cast.words(admin.get("/audit/"))

    controls.resume_autograding(study=study, caps=cap)
    cast.run_jobs()
    assert controls.autograding_progress(study=study).state == "finished"

    server.script, sent = prefers("new"), len(server.requests)
    assert {one.outcome for one in judged(study, unpriced)} == {"judged"}
    assert len(server.requests) == sent + 1  # the stored half is not paid for again
    assert "given up one" not in cast.words(admin.get(tab))


def test_the_command_gives_up_only_work_that_is_not_under_way(tmp_path, server, capsys):
    study = text_study(tmp_path, "a")
    controls.start_autograding(study=study, systems=[judge_at(server)])
    command = ["autograde", "study", "--system", "judge", "--give-up"]
    with pytest.raises(Refusal, match="under way"):
        call_command(*command)

    controls.stop_autograding(study=study)
    call_command(*command)
    call_command(*command)
    controls.resume_autograding(study=study)
    cast.run_jobs()

    said = capsys.readouterr().err
    assert said.index("Gave up 1 comparison") < said.index("There was nothing to give up.")
    assert server.requests == []
