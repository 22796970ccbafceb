"""An administrator's work, done through the API alone."""

import json
from urllib.parse import urlencode

from accounts.models import Invitation
from blindgrade.stats.corrections import FEWEST_CHECKED
from tests import cast, judging
from tests.config.api.examples import NOWHERE
from tests.config.api.world import file
from tests.model_server import ModelServer, say

NOTHING_TO_DO = {"is_started": False, "is_under_way": False}


def imported(api, kind, text, **fields):
    started = api(f"POST imports/{kind}/", {"file": file("table.csv", text), **fields})
    cast.run_jobs()
    return api(f"GET imports/{started['id']}/")


def model_at(api, server, name):
    configuration = NOWHERE | {"base_url": server.base_url(), "max_output_tokens": 21}
    recipe = {"configuration": configuration, "scaffold": {"tools": False}}
    return api("POST systems/", {"name": name, "recipe": recipe})["id"]


def new_task(api, **fields):
    task_set = api("POST sets/", {"name": "By hand"})["id"]
    return api("POST tasks/", {"task_set": task_set, "task_id": "007", "prompt": "Write."} | fields)


def test_an_import_is_checked_mapped_and_confirmed(api):
    table = "Ticket,Wish\n007,Write.\n"
    refused = imported(api, "tasks", table, task_set_name="Pilot", dry_run=True)
    assert (refused["state"], refused["report"]["missing_columns"]) == (
        "refused",
        ["task_id", "prompt"],
    )
    here = f"imports/{refused['id']}/"

    api(f"POST {here}check/", {"columns": {"Ticket": "task_id", "Wish": "prompt"}})
    cast.run_jobs()
    ready = api(f"GET {here}")
    assert (ready["state"], ready["report"]["tasks_added"]) == ("ready", 1)
    assert api("GET tasks/")["results"] == []
    assert api.error(f"POST {here}confirm/", {"job": refused["job"]})[0] == 422

    api(f"POST {here}confirm/", {"job": ready["job"]})
    cast.run_jobs()
    assert api(f"GET {here}")["state"] == "done"
    assert [task["task_id"] for task in api("GET tasks/")["results"]] == ["007"]


def test_an_edit_keeps_the_old_version_and_what_was_read_can_be_sent_back(api):
    rubric = [{"score": -2, "criterion": "Rude", "rubric_item_id": "r", "details": {"tags": ["a"]}}]
    task = new_task(api, rubric=rubric, metadata={"owner": "Ward 3"})
    here = f"tasks/{task['id']}/"
    assert task["rubric"] == rubric
    assert api(f"PATCH {here}", {"rubric": task["rubric"]})["version"] == 1

    edited = api(f"PATCH {here}", {"prompt": "Write more.", "expected_version": 1})

    assert (edited["version"], edited["rubric"]) == (2, rubric)
    assert edited["metadata"] == {"owner": "Ward 3"}
    assert api(f"GET {here}?version=1")["prompt"] == "Write."
    assert api.error(f"PATCH {here}", {"prompt": "Late.", "expected_version": 1})[0] == 422
    assert api.error(f"GET {here}?version=3") == (404, "The task has no version 3.")


def test_a_deliverable_is_replaced_only_if_asked_and_the_old_one_stays(api):
    work = {"task": new_task(api)["id"], "system_name": "expert"}
    files = [file("Mémo.txt", "The memo."), file("b.txt", "B.")]
    first = api("POST deliverables/", work | {"files": files, "metadata": {"hours": 3}})
    assert [one["name"] for one in first["files"]] == ["Mémo.txt", "b.txt"]
    assert first["metadata"] == {"hours": 3}
    assert api.error("POST deliverables/", work | {"text": "Better."})[0] == 422
    assert api.error("POST deliverables/", work | {"system_name": "", "files": []})[0] == 422

    second = api("POST deliverables/", work | {"text": "Better.", "replace": True})

    assert (second["text"], second["files"]) == ("Better.", [])
    for flag, one in (("true", second), ("false", first)):
        listed = api(f"GET deliverables/?is_current={flag}")["results"]
        assert [row["id"] for row in listed] == [one["id"]]
    assert api(f"GET deliverables/{first['id']}/files/0/") == b"The memo."
    api(f"PATCH tasks/{work['task']}/", {"prompt": "New.", "keep_expert_deliverable": False})
    assert api("GET deliverables/?is_current=true")["results"] == []


def test_a_task_does_not_give_away_the_names_of_the_experts_files(api):
    table = "task_id,prompt,deliverable_file_urls,ward\na,Write.,Janes-memo.docx,North\n"
    imported(api, "tasks", table, task_set_name="S")
    (task,) = api("GET tasks/")["results"]
    assert api(f"GET tasks/{task['id']}/")["metadata"] == {"ward": "North"}


def test_a_zip_comes_with_its_warnings(api):
    task = new_task(api)
    work = {"task": task["id"], "system_name": "expert", "sample": 2, "text": "Again."}
    api("POST deliverables/", work)
    response = api.send("HEAD", f"sets/{task['task_set']}/export.zip")
    (warning,) = json.loads(response["Blindgrade-Warnings"])
    assert warning.startswith("Only sample 1 of “expert”")


def test_a_connection_test_is_polled_as_all_slow_work_is(api):
    with ModelServer([say("Hello.")]) as server:
        here = f"systems/{model_at(api, server, 'new')}/connection-test/"
        assert api(f"POST {here}")["is_under_way"]
        cast.run_jobs()
    assert api(f"GET {here}").items() >= {"is_under_way": False, "works": True}.items()


def test_a_recipe_that_was_read_makes_the_same_system(api):
    system = api("POST systems/", {"name": "Model", "recipe": {"configuration": NOWHERE}})
    assert api("POST systems/", {"name": "Model", "recipe": system["recipe"]}) == system


def test_a_token_gives_nobody_an_administrators_way_in(api):
    status, _ = api.error("POST people/", {"email": "new@example.org", "role": "administrator"})
    assert (status, api.error(f"POST people/{api.person.pk}/link/")[0]) == (400, 422)
    assert not Invitation.objects.exists()


def test_graders_are_kept_to_a_sample_and_given_every_task_again(api, tmp_path):
    names = [f"t{number}" for number in range(FEWEST_CHECKED + 2)]
    tasks = [cast.task(one, deliverable_files={}, deliverable_text="Done.") for one in names]
    study = cast.draft_study(tmp_path, tasks, {"new": judging.texts_by("new", *names)})
    here = f"studies/{study.pk}/"
    api(f"POST {here}open/")

    for size, tasks_graded in ((FEWEST_CHECKED, FEWEST_CHECKED), (None, len(names))):
        assert api(f"PUT {here}expert-sample/", {"size": size}) == {"size": size}
        assert api(f"GET {here}progress/")["seats"]["wanted"] == 3 * tasks_graded
    assert api.error(f"PUT {here}expert-sample/", {"size": 1})[0] == 422


def test_work_is_generated_and_judged_within_caps_that_are_kept(api):
    task_set = imported(
        api,
        "tasks",
        "task_id,prompt,deliverable_text\na,Write.,Work by expert .\n",
        task_set_name="S",
    )["task_set"]
    with ModelServer([say("Work by new on a.")]) as server:
        wanted = {"task_set": task_set, "system": model_at(api, server, "new")}
        estimate = api(f"GET batches/estimate/?{urlencode(wanted)}")
        assert estimate["new"] == 1
        assert api.error("POST batches/", wanted | {"expected_new": 0})[0] == 422
        batch = api("POST batches/", wanted | {"caps": {"token_cap": 1, "item_token_cap": 10**5}})
        here = f"batches/{batch['batch']}/"
        cast.run_jobs()
        assert (api(f"GET {here}")["state"], server.requests) == ("stopped", [])
        caps = api(f"POST {here}resume/", {"caps": {"token_cap": None}})["caps"]
        assert (caps["token_cap"], caps["item_token_cap"]) == (None, 10**5)
        cast.run_jobs()
        assert api("POST batches/", wanted) == NOTHING_TO_DO | {"batch": None}
        (run,) = api(f"GET {here}runs/")["results"]
        events = api(f"GET runs/{run['id']}/takes/1/events/")["results"]
        assert (run["state"], run["spend"]["tokens_out"]) == ("done", 20)
        assert "Work by new on a." in [event["details"].get("text") for event in events]

        study = f"studies/{api('POST studies/', {'name': 'S', 'task_set': task_set})['id']}/"
        api(f"POST {study}open/")
        cast.run_jobs()
        server.script, judges = judging.prefers("new"), {"systems": [wanted["system"]]}
        assert api.error(f"POST {study}autograder/judging/", judges | {"expected_new": 0})[0] == 422
        assert api(f"POST {study}autograder/judging/", judges)["is_under_way"]
        cast.run_jobs()

    assert api(f"GET {study}autograder/judging/")["state"] == "finished"
    assert api(f"POST {study}autograder/judging/", judges) == NOTHING_TO_DO
    assert api(f"GET {study}judgments/")["results"] == []
    (judgment,) = api(f"GET {study}judgments/?automated=true")["results"]
    ranks = {side["system_name"]: side["rank"] for side in judgment["sides"]}
    assert ranks == {"new": 1, "expert": 2}
