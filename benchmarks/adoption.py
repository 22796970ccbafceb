"""How well chats are mapped to occupations, and how well work is told from the rest.

Run it as `python -m benchmarks.adoption DATA --cache FOLDER`. It prints the tables of
docs/adoption.md. DATA holds these public files:

    occupations/Task Statements.txt and Occupation Data.txt     O*NET
    gdpval/all-220-tasks.parquet                                GDPval
    mt-bench/question.jsonl                                     MT-Bench
    closed-answer/boolq500-questions.csv                        BoolQ, with a column Question
"""

import argparse
import csv
import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet
from numpy.typing import NDArray
from scipy.stats import binomtest

from blindgrade.embedding.cache import cached_vectors
from blindgrade.embedding.chat_shapes import MOST_CHARACTERS
from blindgrade.embedding.encoder import Encoder
from blindgrade.embedding.matching import NEAREST, Matcher, described
from blindgrade.embedding.model_files import DEFAULT_MODEL, find_model
from blindgrade.embedding.work_filter import WorkFilter
from blindgrade.keywords import KeywordIndex
from tasks.occupations.codes import soc_code_of
from tasks.occupations.gdpval import OCCUPATIONS

Scores = NDArray[np.floating]
_FIRST_SENTENCE = re.compile(r"\A.{20,}?(?:[.!?](?=\s+[^a-z\s])|\n)\s*", re.DOTALL)
_DRAWS = 10_000

# MT-Bench's question ids, model-labelled before the filter was first run. The rest are not work.
_MT_WORK = {82, 89, 131, 134, 137, 138, 140, 147, 148, 154, 155, 159}
_MT_UNCLEAR = {81, 83, 90, 95, 96, *range(121, 131), 132, 133, 135, 136, 139}


def main() -> None:
    options, encoder = set_up(__doc__)
    embed = partial(cached_vectors, encoder, folder=options.cache)
    onet = Onet(options.data / "occupations")
    matcher = Matcher(onet.statements, onet.owners, onet.about, embed)
    gdpval = pyarrow.parquet.read_table(options.data / "gdpval/all-220-tasks.parquet").to_pydict()
    whole = [prompt.strip()[:MOST_CHARACTERS] for prompt in gdpval["prompt"]]
    code_of = {one.title: code for code, one in OCCUPATIONS.items()}
    of_gdpval = np.array([code_of[title] for title in gdpval["occupation"]])
    sets = {
        "GDPval": (whole, of_gdpval),
        "GDPval, without the first sentence": ([without_opening(p) for p in whole], of_gdpval),
        "Synthetic requests": synthetic_requests(),
    }
    vectors = {name: encoder.encode(texts) for name, (texts, _) in sets.items()}
    for name, (texts, known) in sets.items():
        print(f"\n## {name}")
        methods = {
            "The mapping": np.stack(list(map(matcher.scores, texts, vectors[name]))),
            "Nearest statement alone": vectors[name] @ embed(onet.statements).T,
            **onet.keyword_scores(texts),
        }
        print_accuracy(methods, onet.codes, known)
        offered = (onet.codes[places] for places in map(matcher.candidates, texts, vectors[name]))
        share = np.mean([code in codes for code, codes in zip(known, offered, strict=True)])
        print(f"\nThe model filter is offered the known occupation for {share:.0%}.")
    work_filter = WorkFilter(encoder, cache=options.cache)
    print("\n## The filter\n\n| Chats | Label | Taken for work | 95% interval |\n|---|---|---|---|")
    for name in sets:
        print_share(name, "work", work_filter.is_work(vectors[name]))
    for (name, label), texts in other_chats(options.data).items():
        print_share(name, label, work_filter.is_work(encoder.encode(texts)))


def set_up(about: str) -> tuple[argparse.Namespace, Encoder]:
    parser = argparse.ArgumentParser(description=about.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="for O*NET's vectors")
    parser.add_argument("--embedding-model", default=DEFAULT_MODEL)
    parser.add_argument("--threads", type=int, default=0)
    options = parser.parse_args()
    return options, Encoder(find_model(options.embedding_model, say=print), threads=options.threads)


def synthetic_requests() -> tuple[list[str], NDArray[Any]]:
    codes, texts = zip(*_labelled_lines("adoption_requests.txt"), strict=True)
    return list(texts), np.array([soc_code_of(code) for code in codes])


def without_opening(prompt: str) -> str:
    """Most prompts begin "You are an auditor…"."""
    return _FIRST_SENTENCE.sub("", prompt.strip())


class Onet:
    def __init__(self, folder: Path) -> None:
        tasks = sorted(_rows(folder / "Task Statements.txt"), key=lambda row: int(row["Task ID"]))
        rows = {row["O*NET-SOC Code"]: row for row in _rows(folder / "Occupation Data.txt")}
        self.about = {code: described(r["Title"], r["Description"]) for code, r in rows.items()}
        self.owners = [row["O*NET-SOC Code"] for row in tasks]
        self.occupations, self.owner = np.unique(self.owners, return_inverse=True)
        self.statements = [row["Task"].strip() for row in tasks]
        self.codes = np.array([soc_code_of(code) for code in self.owners])

    def keyword_scores(self, texts: Sequence[str]) -> dict[str, Scores]:
        """BM25 on the same statements, and on all that O*NET says of each one's occupation."""
        profiles = [self.about[code] for code in self.occupations]
        for owner, statement in zip(self.owner, self.statements, strict=True):
            profiles[owner] += f" {statement}"
        by_task, by_occupation = (
            np.stack(list(map(KeywordIndex(documents).scores, texts)))
            for documents in (self.statements, profiles)
        )
        return {
            "Keywords, by task": by_task,
            "Keywords, by occupation": by_occupation[:, self.owner],
        }


def print_accuracy(methods: dict[str, Scores], codes: NDArray[Any], known: NDArray[Any]) -> None:
    """Then the first method's lead over each of the others."""
    headings = [
        "Top 1",
        "Top 3",
        "3 tasks",
        "Major group",
        "Known only, top 1",
        "Known only, top 3",
    ]
    print(f"\n| Method | {' | '.join(headings)} |\n|{'---|' * (len(headings) + 1)}")
    hits = {name: hits_of(scores, codes, known) for name, scores in methods.items()}
    first, *others = hits
    hits |= {f"Lead over: {name}": hits[first] - hits[name] for name in others}
    shown = interval_by(known)
    for name, columns in hits.items():
        print(f"| {name} | {' | '.join(map(shown, columns))} |")


def hits_of(scores: Scores, codes: NDArray[Any], known: NDArray[Any]) -> NDArray[np.float64]:
    """A row for each heading, with 1 for each prompt whose occupation was found."""
    rows, chance, is_known = [], np.random.default_rng(0), np.isin(codes, known)
    for row, code in zip(scores, known, strict=True):
        # Occupations share some statements word for word, and chance settles those ties.
        order = np.argsort(-(row + chance.uniform(0, 1e-6, len(row))))
        tasks = codes[order].tolist()
        every = list(dict.fromkeys(tasks))
        few = list(dict.fromkeys(codes[order[is_known[order]]].tolist()))
        found = every[:1], every[:3], tasks[:NEAREST], [every[0][:2] + code[2:]], few[:1], few[:3]
        rows.append([code in some for some in found])
    return np.array(rows, float).T


def interval_by(occupations: NDArray[Any]) -> Callable[[NDArray[np.float64]], str]:
    """An occupation's five prompts fare alike, so the bootstrap draws whole occupations."""
    _, group, sizes = np.unique(occupations, return_inverse=True, return_counts=True)
    draws = np.random.default_rng(0).integers(len(sizes), size=(_DRAWS, len(sizes)))

    def shown(values: NDArray[np.float64]) -> str:
        means = np.bincount(group, values)[draws].sum(axis=1) / sizes[draws].sum(axis=1)
        low, high = 100 * np.percentile(means, [2.5, 97.5])
        return f"{values.mean():z.0%} ({low:z.0f} to {high:z.0f})"

    return shown


def other_chats(data: Path) -> dict[tuple[str, str], list[str]]:
    chats = defaultdict(list)
    for label, text in _labelled_lines("adoption_chats.txt"):
        chats["Synthetic", label].append(text)
    for line in (data / "mt-bench/question.jsonl").read_text(encoding="utf-8").splitlines():
        question = json.loads(line)
        number = question["question_id"]
        label = "work" if number in _MT_WORK else "unclear" if number in _MT_UNCLEAR else "not work"
        chats["MT-Bench", label].append("\n".join(question["turns"]))
    with (data / "closed-answer/boolq500-questions.csv").open(encoding="utf-8") as file:
        chats["BoolQ", "taken as not work"] = [row["Question"] for row in csv.DictReader(file)]
    return chats


def print_share(name: str, label: str, verdicts: Sequence[bool]) -> None:
    count, total = sum(verdicts), len(verdicts)
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    print(f"| {name} | {label} | {count} of {total} | {low:.0%} to {high:.0%} |")


def _labelled_lines(name: str) -> list[list[str]]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.split(maxsplit=1) for line in lines if not line.startswith("#")]


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


if __name__ == "__main__":
    main()
