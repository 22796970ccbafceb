"""Studies with experts' and judges' verdicts that a test chooses, and their trust pages."""

import json

from grading.studies.votes import import_judgments
from tests import cast

WINNERS = {"w": "model_a", "t": "tie", "l": "model_b", "f": "tie (inconsistent)"}


def vote(folder, verdicts, *, study="votes", automated=False, system="x", baseline="base"):
    """Each voter has a letter for each task: the system won, tied, lost or flipped, or "-"."""
    votes = [
        {"task_id": task, "model_a": system, "model_b": baseline, "winner": WINNERS[letter]}
        | {"grader": voter}
        | ({"occupation": (cast.NURSES, cast.LAWYERS)[task % 2]} if study == "votes" else {})
        for voter, letters in verdicts.items()
        for task, letter in enumerate(letters)
        if letter != "-"
    ]
    path = folder / "votes.jsonl"
    path.write_text("\n".join(map(json.dumps, votes)))
    options = {"study_name": study, "baseline_name": baseline, "automated": automated}
    return import_judgments(path=path, **options).study


def voted(folder, experts, judges):
    vote(folder, experts)
    return vote(folder, judges, automated=True)


def trust_page(client, study, path="", **query):
    response = client.get(f"/studies/{study.pk}/results/trust/{path}", query)
    assert response.status_code == 200
    assert not {"nan", "nan%", "None", "inf"} & set(cast.words(response).split())
    return response


def words_in(response, selector):
    return " ".join(cast.page(response).select_one(selector).get_text(" ").split())
