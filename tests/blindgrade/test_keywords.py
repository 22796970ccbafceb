from math import log

import pytest

from blindgrade.keywords import KeywordIndex, best


def test_scores_are_bm25s():
    index = KeywordIndex(["Audit the audits.", "Auditing tax returns yearly", "Bake bread", ""])
    # Two of four texts have the word, and the mean length is 2.
    rarity = log(1 + 2.5 / 2.5)
    expected = [rarity * 2 * 2.2 / (2 + 1.2), rarity * 2.2 / (1 + 1.2 * 1.75), 0, 0]
    assert index.scores("an audit") == pytest.approx(expected)
    assert best(index.scores("bread, audited"), 9) == [2, 0, 1]
    assert best(index.scores("bre"), 9) == []
    assert best(index.scores("bre", unfinished=True), 9) == [2]


@pytest.mark.parametrize("texts", [[], [""], ["of the"]])
def test_no_words_match_nothing(texts):
    assert best(KeywordIndex(texts).scores("audit \ud800", unfinished=True), 5) == []
