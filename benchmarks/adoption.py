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
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet
from numpy.typing import NDArray
from scipy.stats import binomtest

from blindgrade.embedding.cache import cached_vectors
from blindgrade.embedding.chat_shapes import request_in
from blindgrade.embedding.encoder import Encoder
from blindgrade.embedding.model_files import DEFAULT_MODEL, find_model
from blindgrade.embedding.nearest import NEAREST, highest
from blindgrade.embedding.work_filter import WorkFilter, labelled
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
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="for O*NET's vectors")
    parser.add_argument("--embedding-model", default=DEFAULT_MODEL)
    parser.add_argument("--threads", type=int, default=0)
    options = parser.parse_args()
    encoder = Encoder(find_model(options.embedding_model), threads=options.threads)
    gdpval = pyarrow.parquet.read_table(options.data / "gdpval/all-220-tasks.parquet").to_pydict()
    whole = [request_in({"text": prompt}) for prompt in gdpval["prompt"]]
    prompts = {"whole": whole, "without the first sentence": [without_opening(p) for p in whole]}
    code_of = {one.title: code for code, one in OCCUPATIONS.items()}
    known = np.array([code_of[title] for title in gdpval["occupation"]])
    vectors = {form: encoder.encode(texts) for form, texts in prompts.items()}
    onet = Onet(options.data / "occupations")
    statements = cached_vectors(encoder, onet.statements, folder=options.cache)
    for form, texts in prompts.items():
        print(f"\n## Prompts {form}")
        methods = {
            "Embedding": (vectors[form] @ statements.T, onet.codes),
            "Embedding, first window only": (
                encoder.encode(texts, most_windows=1) @ statements.T,
                onet.codes,
            ),
            **onet.keyword_scores(texts),
        }
        print_accuracy(methods, known)
    work_filter = WorkFilter(encoder, cache=options.cache)
    print("\n## The filter\n\n| Chats | Label | Taken for work | 95% interval |\n|---|---|---|---|")
    for form in prompts:
        print_share(f"GDPval, {form}", "work", work_filter.is_work(vectors[form]))
    for (name, label), texts in other_chats(options.data).items():
        print_share(name, label, work_filter.is_work(encoder.encode(texts)))


def without_opening(prompt: str) -> str:
    """Most prompts begin "You are an auditor…"."""
    return _FIRST_SENTENCE.sub("", prompt.strip())


class Onet:
    def __init__(self, folder: Path) -> None:
        tasks = sorted(_rows(folder / "Task Statements.txt"), key=lambda row: int(row["Task ID"]))
        self._about = {row["O*NET-SOC Code"]: row for row in _rows(folder / "Occupation Data.txt")}
        self._owners = [row["O*NET-SOC Code"] for row in tasks]
        self.statements = [row["Task"].strip() for row in tasks]
        self.codes = np.array([soc_code_of(code) for code in self._owners])

    def keyword_scores(self, texts: Sequence[str]) -> dict[str, tuple[Scores, NDArray[Any]]]:
        """BM25 on the same statements, and on all that O*NET says of each occupation."""
        profiles: dict[str, list[str]] = defaultdict(list)
        for code, statement in zip(self._owners, self.statements, strict=True):
            profiles[code] += [] if profiles[code] else list(self._about[code].values())[1:]
            profiles[code].append(statement)
        indexes = {
            "Keywords, by task": (KeywordIndex(self.statements), self.codes),
            "Keywords, by occupation": (
                KeywordIndex(" ".join(parts) for parts in profiles.values()),
                np.array([soc_code_of(code) for code in profiles]),
            ),
        }
        return {
            name: (np.stack([index.scores(text) for text in texts]), codes)
            for name, (index, codes) in indexes.items()
        }


def print_accuracy(methods: dict[str, tuple[Scores, NDArray[Any]]], known: NDArray[Any]) -> None:
    headings = ["All, top 1", "All, top 3", "The 44, top 1", "The 44, top 3", "Major group, top 1"]
    print(f"\n| Method | {' | '.join(headings)} |\n|{'---|' * (len(headings) + 1)}")
    hits = {name: hits_of(scores, codes, known) for name, (scores, codes) in methods.items()}
    shown = interval_by(known)
    for name, columns in hits.items():
        print(f"| {name} | {' | '.join(map(shown, columns))} |")
    for name in list(hits)[1:]:
        print(
            f"| Embedding less {name} | {' | '.join(map(shown, hits['Embedding'] - hits[name]))} |"
        )


def hits_of(scores: Scores, codes: NDArray[Any], known: NDArray[Any]) -> NDArray[np.float64]:
    """A row for each heading, with 1 for each prompt whose occupation was found."""
    turns, is_of_the_44 = range(len(known)), np.isin(codes, known)
    among_all = codes[highest(scores, NEAREST, turns=turns)]
    among_44 = codes[is_of_the_44][highest(scores[:, is_of_the_44], NEAREST, turns=turns)]
    rows = [
        (found[:, :top] == known[:, None]).any(axis=1)
        for found in (among_all, among_44)
        for top in (1, NEAREST)
    ]
    return np.array([*rows, among_all[:, 0].astype("U2") == known.astype("U2")], float)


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
    synthetic = Path(__file__).with_name("adoption_chats.txt").read_text(encoding="utf-8")
    for text, is_work in zip(*labelled(synthetic), strict=True):
        chats["Synthetic", "work" if is_work else "not work"].append(text)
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


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


if __name__ == "__main__":
    main()
