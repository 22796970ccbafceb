import os
import signal

from tests import cast, marked_files
from tests.gdpval_layout import write_submission, write_task_set
from tests.installation import eventually


def test_jobs_survive_a_killed_worker_and_lost_messages(installation, tmp_path):
    def document(name):
        marked_files.marked_docx(tmp_path / f"{name}.docx", text=name, marker="marker")
        return {"work.docx": tmp_path / f"{name}.docx"}

    tasks = [cast.task(name, deliverable_files=document(name)) for name in "abc"]
    run = [{"task_id": name, "deliverable_files": document(name * 2)} for name in "abc"]
    installation.migrated()
    installation.run("import", "tasks", write_task_set(tmp_path / "tasks", tasks), "--set", "set")
    path = write_submission(tmp_path / "run", run)
    installation.run("import", "deliverables", path, "--set", "set", "--system", "model")
    installation.run("study", "create", "study", "--set", "set")

    def jobs(state):
        return installation.query(f"SELECT id FROM tasks_job WHERE state = '{state}'")

    with installation.start("worker") as worker:
        worker.wait_for("The worker is ready")
        with installation.start("study", "open", "study") as opening:
            eventually(lambda: jobs("running"), describe=worker.output)
            os.killpg(worker.process.pid, signal.SIGKILL)
            opening.process.kill()
    cut_short = jobs("running")
    for file in installation.home.glob("broker.sqlite3*"):
        file.unlink()
    # As if the half minute that a job may stay silent had passed.
    long_ago = "'2000-01-01 00:00:00'"
    installation.query(f"UPDATE tasks_job SET heartbeat_at = {long_ago}, sent_at = {long_ago}")

    with installation.start("worker") as worker:
        eventually(lambda: len(jobs("done")) == 12, describe=worker.output)

    assert cut_short
    assert installation.query("SELECT id FROM tasks_job WHERE attempts = 2") == cut_short
    assert installation.query("SELECT count(*) FROM tasks_rendition") == [(6,)]
