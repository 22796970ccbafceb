from tests.cast import LAWYERS, NURSES
from tests.config.api.world import api_of
from tests.reviewing import EXPERT, FINAL, GENERALIST, offered, review, where


def test_the_usual_stages_keep_their_ids_when_they_are_first_changed(team):
    api, stages = api_of(), f"sets/{team.id}/review/stages/"
    usual = api(f"GET {stages}")["results"]
    assert [(one["id"], one["name"], one["needs_expert"]) for one in usual] == [
        (1, GENERALIST, False),
        (2, EXPERT, True),
        (3, FINAL, False),
    ]

    changed = api(f"PATCH {stages}3/", {"position": 1, "reviewers": [team.final.pk]})
    api(f"DELETE {stages}1/")

    assert changed == usual[2] | {"position": 1, "reviewers": [team.final.pk]}
    assert api(f"POST {stages}", {"name": GENERALIST})["id"] == 4
    assert api.error(f"DELETE {stages}1/") == (404, "There is no stage 1.")
    draft = team.handed_in()
    assert (where(draft), offered(team.generalist)) == (FINAL, [])


def test_the_board_targets_and_reviews_say_what_the_pages_do(team):
    api, root = api_of(), f"sets/{team.id}/review/"
    done, stuck = team.approved(), team.handed_in(occupation=LAWYERS)
    review(stuck, team.generalist, **{"on-rubric-1": "Which ones?"})
    api(f"POST {root}targets/", {"occupation": NURSES, "target": 2})

    board = api(f"GET {root}board/")["results"]
    targets = api(f"GET {root}targets/")["results"]
    (sent,) = api(f"GET {root}reviews/?draft={stuck.pk}")["results"]

    assert [(row["id"], row["task"], row["stage"], row["holder"]) for row in board] == [
        (done.pk, done.task_id, None, None),
        (stuck.pk, None, 2, None),
    ]
    assert "an expert in Lawyers" in board[1]["why_stuck"]
    assert {one["occupation"]: (one["approved"], one["target"]) for one in targets} == {
        NURSES: (1, 2),
        LAWYERS: (0, 30),
    }
    assert (sent["stage"], sent["reviewer"], sent["quality"]) == (1, team.generalist.pk, 4)
    assert sent["remarks"] == [
        {"part": "rubric-1", "quote": "[+2] Lists each medicine", "text": "Which ones?"}
    ]

    api(f"DELETE {root}stages/3/")
    assert "would approve 1 task" in api.error(f"DELETE {root}stages/2/")[1]
    api(f"DELETE {root}stages/2/?approves=1")
    api(f"POST {root}board/{stuck.pk}/withdraw/", {"comment": "Approved by mistake."})
    assert [row["is_withdrawn"] for row in api(f"GET {root}board/")["results"]] == [False, True]
