"""The designs of the mapping that were compared, on synthetic requests and not on GDPval's.

Run it as `python -m benchmarks.adoption_designs DATA --cache FOLDER`, with benchmarks.adoption's
data. The design with the highest mean of top 1 and top 3 occupations was chosen.
"""

from functools import partial

import numpy as np
from scipy.stats import rankdata, zscore

from benchmarks.adoption import Onet, Scores, print_accuracy, set_up, synthetic_requests
from blindgrade.embedding.cache import cached_vectors
from blindgrade.embedding.encoder import unit
from blindgrade.embedding.work_filter import examples, labelled


def main() -> None:
    options, encoder = set_up(__doc__)
    embed = partial(cached_vectors, encoder, folder=options.cache)
    onet, (texts, known) = Onet(options.data / "occupations"), synthetic_requests()
    statements, asked = embed(onet.statements), encoder.encode(texts)
    about = embed([onet.about[code] for code in onet.occupations])

    def cosines(*, centred: bool) -> tuple[Scores, Scores]:
        centre = statements.mean(axis=0) * centred
        tasks, described, chats = (unit(one - centre) for one in (statements, about, asked))
        sums = np.zeros_like(described)
        np.add.at(sums, onet.owner, tasks)
        return chats @ tasks.T, (chats @ unit(unit(sums) + described).T)[:, onet.owner]

    def standardized(*parts: Scores) -> Scores:
        return np.asarray(sum(zscore(part, axis=1) for part in parts))

    plain, centred = cosines(centred=False), cosines(centred=True)
    by_task, by_occupation = onet.keyword_scores(texts).values()
    ranks = (rankdata(-one, "dense", axis=1) for one in (*plain, by_task, by_occupation))
    designs = {
        "Task, occupation and its keywords": standardized(*plain, by_occupation),
        "The same, centred": standardized(*centred, by_occupation),
        "Task and occupation": plain[0] + plain[1],
        "Task and occupation, centred": centred[0] + centred[1],
        "Both, and the keywords of both, by rank": np.asarray(sum(1 / (60 + r) for r in ranks)),
        "Both, and the keywords of both": standardized(*plain, by_task, by_occupation),
        "Task, centred": centred[0],
        "Task": plain[0],
    }
    print_accuracy(designs, onet.codes, known)
    others, is_work = labelled(examples())
    floor = np.quantile((embed(others)[~is_work] @ statements.T).max(axis=1), 0.9)
    lost = (plain[0].max(axis=1) < floor).mean()
    print(f"\nA floor that stops 90% of the filter's other examples stops {lost:.0%} of these.")


if __name__ == "__main__":
    main()
