import gzip
import io
import json
import tarfile
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder

from blindgrade.errors import Refusal
from config.operations.backups import archive, schema
from config.operations.backups.backing_up import back_up
from config.operations.backups.restoring import restore
from tasks import storage
from tasks.jobs.workers import report_alive

pytestmark = pytest.mark.django_db
WHOLE = Path(__file__).with_name("format-1.tar").read_bytes()


def parts_of(content):
    with tarfile.open(fileobj=io.BytesIO(content)) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def flipped(prefix):
    with tarfile.open(fileobj=io.BytesIO(WHOLE)) as tar:
        member = next(one for one in tar if one.name.startswith(prefix))
    at = member.offset_data + member.size // 2
    return WHOLE[:at] + bytes([WHOLE[at] ^ 1]) + WHOLE[at + 1 :]


def rewritten(change=lambda manifest: None, **others):
    """With checksums that fit."""
    parts, out = parts_of(WHOLE) | others, io.BytesIO()
    change(manifest := json.loads(parts["manifest.json"]))
    writer = archive.Writer(out, checksums=io.BytesIO())
    for name, content in (parts | {"manifest.json": json.dumps(manifest).encode()}).items():
        if name != archive.CHECKSUMS and content is not None:
            writer.add_bytes(name, content)
    writer.finish()
    return out.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "is not a Blindgrade backup"),
        (lambda: gzip.compress(WHOLE, 1), "If it is compressed or encrypted, undo that first"),
        (lambda: WHOLE[:600], "breaks off before its end"),
        (lambda: WHOLE[: len(WHOLE) // 2], "breaks off before its end"),
        (lambda: WHOLE[: WHOLE.index(b"SHA256SUMS")], "breaks off before its end"),
        (lambda: flipped("files/"), r"damaged: files/\w\w/\w{64} does not match its checksum"),
        (lambda: flipped("tables/grading_judgment"), "grading_judgment.jsonl.gz does not match"),
        (lambda: flipped("secret-key"), "secret-key does not match"),
        (lambda: rewritten(lambda m: m.pop("tables")), "its manifest cannot be read"),
        (lambda: rewritten(lambda m: m.update(blindgrade_backup=2)), "newer.*its format is 2"),
        (lambda: rewritten(lambda m: m.update(version="99.0")), "newer.*it is from 99.0"),
        (
            lambda: rewritten(lambda m: m["migrations"].append("grading.9999_later")),
            "newer.*lacks the migration grading.9999_later",
        ),
        (
            lambda: rewritten(lambda m: m["tables"]["tasks_job"]["columns"].append("mood")),
            "columns are not those of its migrations: tasks_job.mood",
        ),
        (lambda: rewritten(**{"secret-key": None}), "it lacks secret-key"),
        (lambda: rewritten(**{"files/../beside": b""}), "holds “files/../beside”"),
    ],
)
def test_a_bad_backup_is_refused_with_its_cause_before_anything_changes(
    make, cause, tmp_path, monkeypatch
):
    (tmp_path / "bad.tar").write_bytes(make())
    monkeypatch.setattr(default_storage, "save", lambda *_: pytest.fail("a file was written"))
    monkeypatch.setattr(schema, "bring_to", lambda *_: pytest.fail("the tables were changed"))
    with pytest.raises(Refusal, match=cause):
        restore(path=tmp_path / "bad.tar")


def test_a_restore_refuses_a_missing_file_and_a_running_installation(tmp_path):
    with pytest.raises(Refusal, match=r"No such file or directory \(.*absent.tar\)"):
        restore(path=tmp_path / "absent.tar")
    report_alive(name="worker")
    with pytest.raises(Refusal, match="Stop the server and its workers"):
        restore(path=Path(__file__).with_name("format-1.tar"))


def test_a_backup_overwrites_nothing_and_leaves_nothing_when_it_fails(tmp_path):
    (taken := tmp_path / "taken.tar").write_text("Mine.")
    for path, cause in (
        (taken, "exists, and is never overwritten"),
        (tmp_path, "is a folder"),
        (tmp_path / "absent" / "new.tar", "Its folder must exist"),
    ):
        with pytest.raises(Refusal, match=cause):
            back_up(path=path)
    MigrationRecorder.Migration.objects.create(app="grading", name="9999_later")
    with pytest.raises(Refusal, match="would leave data out"):
        back_up(path=tmp_path / "new.tar")
    MigrationRecorder.Migration.objects.all().delete()  # as when cron lacks DATABASE_URL
    with pytest.raises(Refusal, match="There is no installation in the "):
        back_up(path=tmp_path / "new.tar")
    assert (list(tmp_path.iterdir()), taken.read_text()) == ([taken], "Mine.")


def test_a_damaged_file_stops_a_backup_unless_it_is_skipped(tmp_path):
    good, empty, bad = (storage.store(io.BytesIO(text)) for text in (b"Kept.", b"", b"To spoil."))
    storage.record([good, empty, bad])
    Path(default_storage.path(bad.storage_name)).write_bytes(b"To spoil!")
    fault = f"The stored file {bad.storage_name} does not match its checksum."
    with pytest.raises(Refusal, match=f"{fault} No backup was written"):
        back_up(path=tmp_path / "new.tar")
    assert list(tmp_path.iterdir()) == []

    told = []
    back_up(path=tmp_path / "new.tar", on_damage=told.append)
    parts = parts_of((tmp_path / "new.tar").read_bytes())
    assert told == parts["skipped.txt"].decode().splitlines() == [fault]
    assert {name: text for name, text in parts.items() if name.startswith("files/")} == {
        f"files/{good.storage_name}": b"Kept.",
        f"files/{empty.storage_name}": b"",
    }
    with (tmp_path / "new.tar").open("rb") as file:
        archive.check(file, advance=lambda _: None)
