import os
import random
import shutil
import socket
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.management import call_command

from blindgrade.errors import Refusal
from tasks.models import Blob, Task, TaskSet, TaskVersion
from tasks.sources import uploads
from tasks.sources.importing import hub as downloads
from tasks.sources.models import Origin
from tests import cast, hub_server
from tests.gdpval_layout import write_submission, write_task_set

NAME = "acme/tasks"
ADDRESS = f"hf://{NAME}"
SCAN = random.Random(0).randbytes(10_000)
TASKS = [
    {"task_id": "007", "reference_files": {"Scan #1 é.bin": SCAN, "empty.txt": ""}},
    {"task_id": "memo", "deliverable_files": {"Memo.md": "# Memo"}},
]


@pytest.fixture
def hub(monkeypatch, settings, tmp_path):
    settings.BLINDGRADE_HOME = tmp_path
    with hub_server.standing_in(monkeypatch, tmp_path) as hub:
        hub.commit = hub.publish(NAME, write_task_set(tmp_path / "published", TASKS))
        yield hub


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def download(address=ADDRESS, progress=lambda done, total: None):
    with downloads.fetched(address, keep=True, progress=progress) as got:
        return got


def refusal_of(address=ADDRESS):
    with pytest.raises(Refusal) as refusal:
        download(address)
    return str(refusal.value)


def scans_asked_for(hub):
    return hub.asked_for("Scan #1 é.bin")


def kept(home):
    return list(home.glob("downloads/*/"))


def test_the_command_downloads_once_for_a_dry_run_and_the_import(hub, db, tmp_path, capsys):
    call_command("import", "tasks", ADDRESS, "--set", "Pilot", "--dry-run")
    assert not TaskSet.objects.exists()
    call_command("import", "tasks", ADDRESS, "--set", "Pilot")

    assert sorted(Task.objects.values_list("external_id", flat=True)) == ["007", "memo"]
    assert Blob.objects.filter(size=len(SCAN)).exists()
    assert f"Downloaded hf://datasets/{NAME}@{hub.commit}" in capsys.readouterr().err
    assert (scans_asked_for(hub), kept(tmp_path)) == ([None], [])

    run = write_submission(tmp_path / "run", [{"task_id": "007", "deliverable_text": "Done."}])
    hub.publish("acme/run", run)
    call_command("import", "deliverables", "hf://acme/run", "--set", "Pilot", "--system", "new")
    assert Origin.objects.filter(system__name="new").count() == 1


def test_a_confirmed_upload_imports_the_commit_that_was_checked(hub, db, tmp_path):
    upload = uploads.start_tasks_import(set_name="Pilot", address=ADDRESS, actor=None)
    cast.run_jobs()
    hub.publish(NAME, write_task_set(tmp_path / "later", [{"task_id": "other"}]))
    uploads.confirm_import(upload=upload, actor=None)
    cast.run_jobs()

    assert sorted(Task.objects.values_list("external_id", flat=True)) == ["007", "memo"]
    assert (scans_asked_for(hub), kept(tmp_path)) == ([None], [])


def test_addresses_inside_a_table_are_never_fetched(hub, db, tmp_path):
    elsewhere = hub_server.Hub()
    with hub_server.listening(elsewhere) as url:
        task = {
            "task_id": "a",
            "prompt": f'See {url}/p, ![chart]({url}/i) and =WEBSERVICE("{url}/f")',
            "reference_file_urls": [f"{url}/r.pdf"],
            "reference_file_hf_uris": ["hf://datasets/acme/other/r.pdf"],
            "source": f"{url}/s",
        }
        hub.publish(NAME, write_task_set(tmp_path / "links", [task]))
        call_command("import", "tasks", ADDRESS, "--set", "Pilot")
        for listed in (f"{url}/r.pdf", "hf://datasets/acme/other/r.pdf"):
            (tmp_path / "t.csv").write_text(f"task_id,prompt,reference_files\nb,Go,{listed}\n")
            with pytest.raises(Refusal, match="is an address"):
                call_command("import", "tasks", str(tmp_path / "t.csv"), "--set", "Pilot")

    assert TaskVersion.objects.get().prompt == task["prompt"]
    assert elsewhere.requests == []
    assert not any("other" in request.url for request in hub.requests)


def test_progress_counts_every_byte_and_no_telemetry_is_sent(hub, tmp_path):
    seen = []
    files = contents(download(progress=lambda *at: seen.append(at)).path)

    total = sum(map(len, files.values()))
    assert files == contents(tmp_path / "published")
    assert (seen[0], seen[-1], sorted(seen)) == ((0, total), (total, total), seen)
    assert len(set(seen)) > 10
    for request in hub.requests:
        assert f"/datasets/{NAME}" in request.url
        agents = [part.split("/")[0] for part in request.headers["user-agent"].split("; ")]
        assert agents == ["unknown", "hf_hub", "python"]
        assert "authorization" not in request.headers


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_cut_connection_is_resumed(hub, tmp_path, takes_ranges):
    hub.cuts, hub.takes_ranges = [4000], takes_ranges
    assert contents(download().path) == contents(tmp_path / "published")
    assert scans_asked_for(hub) == [None, "bytes=4000-"]


def test_a_download_that_gave_up_goes_on_in_the_middle_of_its_file(hub, tmp_path):
    hub.cuts = [4000, *[0] * 10]
    assert refusal_of().endswith("Scan #1 é.bin”. Import again: it goes on where it stopped.")
    hub.cuts, hub.requests, seen = [], [], []

    files = contents(download(progress=lambda *at: seen.append(at)).path)

    assert files == contents(tmp_path / "published")
    assert (scans_asked_for(hub), hub.asked_for("Memo.md")) == (["bytes=4000-"], [])
    assert seen[0][1] - seen[0][0] == 6000


def test_an_interrupted_download_is_resumed(hub):
    def interrupt(done, total):
        if total - done <= 3000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        download(progress=interrupt)
    download()
    assert scans_asked_for(hub) == [None, "bytes=6000-"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [(lambda b: b[::-1], "arrived damaged"), (lambda b: b[:-1], "did not arrive whole")],
)
def test_a_file_that_differs_from_its_listing_is_never_imported(hub, tmp_path, damage, cause):
    hub.damage = damage
    assert cause in refusal_of()
    hub.damage = None
    assert contents(download().path) == contents(tmp_path / "published")


@pytest.mark.parametrize(
    "address", [f"{ADDRESS}@v2", f"hf://datasets/{NAME}@refs/pr/3/", Path(f"{ADDRESS}@v2")]
)
def test_a_revision_can_be_named(hub, tmp_path, address):
    other = write_task_set(tmp_path / "other", [{"task_id": "b"}])
    hub.publish(NAME, other, "refs/pr/3")
    commit = hub.publish(NAME, other, "v2")
    got = download(address)
    assert (contents(got.path), got.address) == (contents(other), f"hf://datasets/{NAME}@{commit}")


def test_a_folder_or_a_table_in_a_dataset_brings_only_what_it_can_list(hub, tmp_path):
    for part in ("law", "care"):
        write_task_set(tmp_path / "both" / part, TASKS, table="data/tasks.csv")
    hub.publish(NAME, tmp_path / "both")

    table = download(f"{ADDRESS}/law/data/tasks.csv").path

    assert contents(table.parents[1]) == contents(tmp_path / "both/law")
    assert download(f"{ADDRESS}/law").path == table.parents[1]
    assert not any("/care/" in request.url for request in hub.requests)


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("hf://acme/taks", "There is no dataset acme/taks. Check its spelling or, if it is priv"),
        (f"{ADDRESS}@v9", "The dataset acme/tasks has no branch, tag or commit “v9”."),
        (f"{ADDRESS}/test", "The dataset acme/tasks has no file or folder “test”."),
        (f"{ADDRESS}/../..", "The dataset acme/tasks has no file or folder “../..”."),
        ("hf://tasks", "“hf://tasks” is not the address of a dataset. Write it like"),
        ("hf://acme/my tasks", "is not the address of a dataset"),
    ],
)
def test_an_address_that_names_nothing_is_refused(hub, address, cause):
    assert cause in refusal_of(address)


def test_a_web_address_is_not_fetched(hub):
    assert "Only an address such as hf://" in refusal_of(f"{hub.url}/datasets/{NAME}")
    assert hub.requests == []


def test_a_gated_dataset_needs_a_token_which_goes_to_the_hub_alone(hub, monkeypatch):
    hub.token = "hf_made_up"
    assert "is gated. Accept its terms on its page, and set HF_TOKEN" in refusal_of()
    monkeypatch.setenv("HF_TOKEN", hub.token)
    download()
    (stored,) = [one for one in hub.requests if one.url.startswith(hub.storage_url)]
    assert "authorization" not in stored.headers


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, {}, b"<html>Sign in to the Wi-Fi</html>"), "is not the Hugging Face Hub"),
        ((200, {}, b'{"id": "a/b", "sha": "../x"}'), "is not the Hugging Face Hub"),
        ((401, {"X-Error-Message": "Invalid credentials in Authorization header"}), "stale token"),
        ((429, {}), "Wait, or set HF_TOKEN"),
        ((503, {}), "The Hub answered HTTP 503 for acme/tasks."),
    ],
)
def test_a_fault_of_the_hub_is_named(hub, monkeypatch, answer, cause):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    hub.answer = answer
    assert cause in refusal_of()


def test_a_listed_name_cannot_lead_out_of_the_download(hub):
    hub.commits[NAME, "main"][1]["../out.txt"] = b"x"
    assert refusal_of() == "The dataset lists “../out.txt”, which is not a path within it."


def test_being_offline_is_named(hub, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub.url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", hub.url)
        assert f"{hub.url.removeprefix('http://')} cannot be reached" in refusal_of()
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        assert refusal_of().startswith("HF_HUB_OFFLINE forbids downloads.")


def test_a_disk_without_room_is_refused_before_any_file_is_fetched(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=5000))
    assert "needs 1 MB more, and the disk has 0 MB free" in refusal_of()
    assert len(hub.requests) == 1


def test_a_disk_that_fills_up_is_named_and_the_download_goes_on_later(hub, monkeypatch, tmp_path):
    def fill(*_, **__):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr(Path, "replace", fill)
        assert "No space left on device. Mend that and import again" in refusal_of()
    assert contents(download().path) == contents(tmp_path / "published")
    assert hub.asked_for(".parquet") == [None]


def test_a_forgotten_download_is_removed_unless_it_is_in_use(hub, tmp_path):
    with downloads.fetched(ADDRESS, keep=True, progress=lambda *at: None):
        (folder,) = kept(tmp_path)
        os.utime(folder, (0, 0))
        downloads.remove_old_downloads()
        assert folder.exists()
    downloads.remove_old_downloads()
    assert not folder.exists()
