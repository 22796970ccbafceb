import unicodedata

import pytest

from blindgrade.errors import Refusal
from tasks import storage
from tasks.models import ReferenceFile
from tasks.sources.importing import import_tasks
from tests.gdpval_layout import PARQUET, write_table, write_task_set

pytestmark = pytest.mark.django_db

TASK = {"task_id": "a", "prompt": "Go.", "reference_files": {"Café.txt": "facts"}}


def ids_in(path):
    task_set = import_tasks(path=path, set_name="Pilot").task_set
    return [version.task.external_id for version in task_set.current_versions()]


def rows(*ids, **columns):
    return [{"task_id": task_id, "prompt": "Go."} | columns for task_id in ids]


@pytest.mark.parametrize("table", [PARQUET, "tasks.csv"])
def test_the_table_itself_can_be_given(tmp_path, table):
    assert ids_in(write_task_set(tmp_path, [TASK], table=table) / table) == ["a"]


@pytest.mark.parametrize("name", ["train-0000{}-of-00002.parquet", "000{}.parquet"])
def test_shards_make_one_table(tmp_path, name):
    write_table(tmp_path / "data" / name.format(0), rows("a"))
    write_table(tmp_path / "data" / name.format(1), rows("b"))
    assert ids_in(tmp_path) == ["a", "b"]


def test_a_missing_shard_is_refused(tmp_path):
    write_table(tmp_path / "data/train-00001-of-00002.parquet", rows("a"))
    with pytest.raises(Refusal, match="The table has 2 shards"):
        ids_in(tmp_path)


def test_other_tables_are_not_mistaken_for_the_table(tmp_path):
    write_table(tmp_path / "tasks.csv", rows("a", reference_files="inputs/listed.csv"))
    write_table(tmp_path / "inputs/listed.csv", rows("x"))
    write_table(tmp_path / "deliverable_files/unlisted.csv", rows("y"))
    write_table(tmp_path / "scores.csv", [{"task_id": "a", "score": 1}])
    write_table(tmp_path / "prices.csv", [{"item": "pen"}])
    assert ids_in(tmp_path) == ["a"]


def test_two_copies_of_the_table_are_one_but_two_tables_are_named(tmp_path):
    write_task_set(tmp_path, [TASK], table="data/train.parquet")
    write_task_set(tmp_path, [TASK], table="tasks.jsonl")
    assert ids_in(tmp_path) == ["a"]
    write_task_set(tmp_path, [TASK | {"prompt": "Edited."}], table="tasks.jsonl")
    with pytest.raises(Refusal, match=r"could be the table: data/train\.parquet and tasks\.jsonl"):
        ids_in(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "ref,prompt\n1,Go", r"^t.csv: There is no task_id column.*\nIf that is not"),
        ("Prompt.docx", "Go.", "No table was found.*This has “Prompt.docx”"),
        ("t.csv", "task_id,wish\n1,Go", "The table has no prompt column"),
        ("t.csv", "task_id,prompt\n", "The table has no rows"),
        ("t.parquet", "version https://git-lfs.github.com/spec/v1\n", "t.parquet is a Git LFS"),
    ],
)
def test_a_folder_without_a_usable_table_says_why(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(Refusal, match=cause):
        ids_in(tmp_path)


def test_a_path_that_does_not_exist_is_refused(tmp_path):
    with pytest.raises(Refusal, match="no file or folder"):
        ids_in(tmp_path / "gone")


@pytest.mark.parametrize("listed", ["in/Café.txt", r".\in\café.TXT", "data/../in/Café.txt"])
def test_a_file_is_found_however_its_name_was_spelled(tmp_path, listed):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / unicodedata.normalize("NFD", "Café.txt")).write_text("facts")
    ids_in(write_table(tmp_path / PARQUET, rows("a", reference_files=[listed])))
    assert storage.read(ReferenceFile.objects.get().blob) == b"facts"


def test_one_file_never_stands_in_for_two(tmp_path):
    (tmp_path / "a.txt").write_text("facts")
    with pytest.raises(Refusal, match="are one file"):
        ids_in(write_table(tmp_path / "t.csv", rows("a", reference_files=["a.txt", "A.txt"])))


@pytest.mark.parametrize(
    "listed", ["../private.txt", r"..\private.txt", "{}/private.txt", "link.txt", "up/private.txt"]
)
def test_a_path_never_reaches_outside_the_folder(tmp_path, listed):
    (tmp_path / "private.txt").write_text("private")
    folder = tmp_path / "set"
    write_table(folder / "t.csv", rows("a", reference_files=[listed.format(tmp_path)]))
    (folder / "link.txt").symlink_to("../private.txt")
    (folder / "up").symlink_to("..")
    for path in (folder, folder / "t.csv"):
        with pytest.raises(Refusal, match="leads outside the folder"):
            ids_in(path)


@pytest.mark.parametrize("given", ["", PARQUET])
def test_a_hugging_face_cache_snapshot_imports(tmp_path, given):
    snapshot = write_task_set(tmp_path / "snapshots" / "0a1b", [TASK])
    (tmp_path / "blobs").mkdir()
    for number, file in enumerate([path for path in snapshot.rglob("*") if path.is_file()]):
        file.rename(tmp_path / "blobs" / str(number))
        file.symlink_to("../" * len(file.parent.relative_to(tmp_path).parts) + f"blobs/{number}")
    assert ids_in(snapshot / given) == ["a"]
    assert storage.read(ReferenceFile.objects.get().blob) == b"facts"
