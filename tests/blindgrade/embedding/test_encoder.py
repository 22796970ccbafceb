"""With the real default model."""

import os

import huggingface_hub
import numpy as np
import pytest

from blindgrade.embedding import model_files
from blindgrade.embedding.cache import cached_vectors
from blindgrade.embedding.encoder import Encoder
from blindgrade.embedding.matching import Matcher
from blindgrade.embedding.model_files import find_model
from blindgrade.errors import Refusal
from tests.adoption import encoder


def test_likeness_follows_meaning_and_no_telemetry_is_on():
    others = ["That is a very happy person", "That is a happy dog", "Today is a sunny day"]
    first, *rest = encoder().encode(["That is a happy person", *others])

    assert rest @ first == pytest.approx([0.943, 0.695, 0.257], abs=0.001)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_vector_does_not_depend_on_its_neighbours_and_odd_text_has_one():
    (alone,) = encoder().encode(["Fix the roof."])
    among = encoder().encode(["", "Fix the roof.", "[SEP] half \ud83d a pair\0, and longer too"])

    assert among[1] == pytest.approx(alone, abs=1e-5)
    assert np.linalg.norm(among, axis=1) == pytest.approx(1)
    assert encoder().encode([]).shape == (0, 384)


def test_text_beyond_the_first_window_counts():
    text = "the dog ran in the park . " * 37 + "prepare the corporate tax return . " * 20
    (tax,) = encoder().encode(["Prepare tax returns."])
    whole, start = (encoder().encode([text], most_windows=most)[0] @ tax for most in (4, 1))

    assert whole > start + 0.1


def test_the_cache_embeds_a_text_once_for_each_model(tmp_path):
    class Counting:
        def __init__(self, digest):
            self.digest, self.seen = digest, []

        def encode(self, texts):
            self.seen += texts
            return np.array([[len(text)] for text in texts], np.float32)

    one, other = Counting("a"), Counting("b")
    cached_vectors(one, ["x", "yy", "x"], folder=tmp_path)
    again = cached_vectors(one, ["zzz", "yy"], folder=tmp_path)
    cached_vectors(other, ["yy"], folder=tmp_path)

    assert (again.tolist(), one.seen, other.seen) == ([[3], [2]], ["x", "yy", "zzz"], ["yy"])


def test_a_statement_that_occupations_share_goes_to_the_one_that_the_chat_is_about():
    about = {"a": "Bakers. Make bread.", "b": "Plumbers. Mend pipes.", "c": "Pilots. Fly planes."}
    statements = ["Order supplies.", "Knead dough.", "Order supplies.", "Clear drains.", "Land."]
    matcher = Matcher(statements, list("aabbc"), about, encoder().encode)
    texts = ["Order supplies: flour for bread.", "Order supplies: copper pipe."]

    assert [best[0] for best in map(matcher.nearest, texts, encoder().encode(texts))] == [0, 2]


def test_a_model_is_offered_two_tasks_of_each_of_the_best_occupations():
    vectors = np.eye(32, dtype=np.float32)
    owners = [code for code in "abcdefgh" for _ in range(3)]
    matcher = Matcher([""] * 24, owners, dict.fromkeys(owners, ""), lambda _: vectors)
    chat = np.arange(32, 0, -1, dtype=np.float32)

    assert matcher.nearest("", chat) == [0, 1, 2]
    assert matcher.candidates("", chat) == [0, 1, 3, 4, 6, 7, 9, 10, 12, 13, 15, 16]


def test_a_download_is_announced_first_and_its_fault_is_named(monkeypatch):
    def offline(name, file, revision):
        said.append(revision)
        raise huggingface_hub.errors.LocalEntryNotFoundError("") from (
            huggingface_hub.errors.OfflineModeIsEnabled()
        )

    said = []
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", "http://127.0.0.1")
    with pytest.raises(Refusal, match="HF_HUB_OFFLINE forbids"):
        find_model("hf://owner/model@v2", say=said.append)
    assert said == ["Downloading tokenizer.json of owner/model from 127.0.0.1…", "v2"]


def test_a_folder_is_used_as_it_is_and_its_faults_are_named(tmp_path):
    with pytest.raises(Refusal, match=r"must hold tokenizer\.json"):
        find_model(str(tmp_path))
    with pytest.raises(Refusal, match="There is no folder"):
        find_model("models/mistyped")
    (tmp_path / "tokenizer.json").symlink_to(find_model().tokenizer)
    (tmp_path / "model.onnx").write_bytes(b"cut short")

    found = find_model(str(tmp_path))
    assert (found.name, found.weights) == (tmp_path.name, tmp_path / "model.onnx")
    with pytest.raises(Refusal, match="cannot be run as an embedding model"):
        Encoder(found)


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(model_files, "find_spec", lambda name: None)
    with pytest.raises(Refusal, match=r"pip install '\.\[adoption\]'"):
        find_model()
