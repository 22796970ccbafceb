import pytest

from grading.models import Study
from grading.workspace.nouns import noun_in
from tests.cast import page, words
from tests.grading.workspace.answers.asking import opened


@pytest.mark.django_db
def test_a_ranking_is_never_called_a_pair_and_its_page_leads_home(tmp_path):
    client, url = opened(tmp_path, sides=3)
    ranking = {"rank-A": 1, "rank-B": 2, "rank-C": 3, "critique": "A is clearest."}
    in_hand = client.get(url)
    responses = [
        in_hand,
        client.get("/grade/"),
        client.get(f"{url}A/1/"),
        client.post(f"{url}hand-back/"),
        client.post(url, ranking, follow=True),
        client.post(url, ranking | {"rank-A": 4}, follow=True),
        client.post(f"{url}hand-back/", {"reason": "conflict"}),
    ]

    assert [("ranking" in words(one), "pair" in words(one)) for one in responses] == [
        (True, False)
    ] * len(responses)
    assert page(in_hand).find("a", string="Home")["href"] == "/grade/"


def test_studies_of_pairs_and_of_rankings_together_hold_comparisons():
    assert noun_in([Study(design="ranking"), Study(design="all-pairs")]) == "comparison"
