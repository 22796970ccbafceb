"""A study that an administrator keeps feeding, through the API, while its graders work."""

import threading
from collections import Counter
from contextlib import contextmanager
from itertools import count, cycle

import requests

from tests import cast, marked_files
from tests.end_to_end.faults.graders import Grader, Graders
from tests.gdpval_layout import write_submission, write_task_set, zipped
from tests.installation import PATIENCE_SECONDS, eventually
from tests.model_server import ModelServer, say, shell

TASKS, GRADERS = "abc", 3
UNENDED = "SELECT id, kind, state, attempts, error FROM tasks_job WHERE state != 'done'"
LONG_AGO = "'2000-01-01 00:00:00'"


def text_by(maker, task):
    lines = "".join(f"Line {number}.\n" for number in range(50))
    return f"Work by {maker} on {task}.\n{lines}The end.\n"


class Model(ModelServer):
    """It writes a file, and then holds back its last word for as long as it is told to."""

    def __init__(self):
        super().__init__(self._reply)
        self.may_answer, self._files = threading.Event(), count()

    def __exit__(self, *raised):
        self.may_answer.set()
        super().__exit__(*raised)

    def _reply(self, request):
        if request.turn == 0:
            text = text_by("scripted", next(self._files))
            return shell(f"printf '{text}' > deliverable_files/work.md")
        self.may_answer.wait(PATIENCE_SECONDS)
        return say("Done.")

    def asked(self):
        """How often, for each turn."""
        return Counter(request.turn for request in self.requests)


class Workload:
    def __init__(self, *, site, folder, urls, logs, model, hurries=True, with_office=True):
        """`site` is any installation on the same database, and `logs` gives the servers' output."""
        self.site, self.folder, self.urls, self.logs, self.model = site, folder, urls, logs, model
        self._turns, self._hurries = cycle(urls), hurries
        made = site.run_in_turn(
            ("administrator", "a@example.org"), ("token", "create", "t", "--full")
        )
        self._token = made.stdout.split()[-1]
        self.with_office = with_office
        self.rounds = self.runs = self.runs_killed = 0
        self.killed_jobs = set()

    def request(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            session.headers["Authorization"] = f"Bearer {self._token}"
            url = f"{next(self._turns)}/api/v1/{path}"
            return session.request(method, url, timeout=PATIENCE_SECONDS, **options)

    def call(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.ok, (path, response.text, self.logs())
        return response.json()

    def post(self, path, **fields):
        return self.call("POST", path, json=fields)

    def until(self, condition):
        return eventually(condition, describe=self.describe, every=0.3)

    def describe(self):
        return f"{self.logs()}\n{self.site.query(UNENDED)}"

    def upload(self, kind, folder, **fields):
        path = zipped(folder)
        files = {"file": (path.name, path.read_bytes())}
        started = self.call("POST", f"imports/{kind}/", data=fields, files=files)

        running = f"id = {started['job']} AND state != 'failed'"
        self.until(lambda: not self.site.query(f"{UNENDED} AND {running}"))
        imported = self.call("GET", f"imports/{started['id']}/")
        assert imported["state"] == "done", imported
        return imported

    def work_by(self, maker):
        """One file for LibreOffice, and the rest quick to prepare."""
        files = {task: {"work.md": text_by(maker, task)} for task in TASKS}
        if self.with_office:
            document = self.folder / f"{maker}.docx"
            marked_files.marked_docx(document, text=f"Work by {maker}", marker="Zqmarker")
            files[TASKS[0]] = {"work.docx": document}
        return [{"task_id": task, "deliverable_files": files[task]} for task in TASKS]

    def import_work_by(self, maker):
        folder = write_submission(self.folder / maker, self.work_by(maker), table="work.jsonl")
        self.upload("deliverables", folder, task_set=self.task_set, system_name=maker)
        return self.call("GET", "systems/", params={"name": maker})["results"][0]["id"]

    def generate(self):
        """Returns when every run waits for its last response."""
        self.model.may_answer.clear()
        self.runs += len(TASKS)
        samples = self.runs // len(TASKS)
        self.post("batches/", task_set=self.task_set, system=self.scripted, samples=samples)
        self.until(lambda: self.model.asked()[1] == self.runs + self.runs_killed)

    def open_a_study(self):
        tasks = [cast.task(**work) for work in self.work_by("expert")]
        folder = write_task_set(self.folder / "tasks", tasks, table="tasks.jsonl")
        self.task_set = self.upload("tasks", folder, task_set_name="set")["task_set"]
        where = {"provider": "openai-chat", "model": "scripted", "base_url": self.model.base_url()}
        self.scripted = self.post("systems/", name="scripted", recipe={"configuration": where})[
            "id"
        ]
        self.generate()
        self.model.may_answer.set()
        self.import_work_by("first")
        self.await_jobs()
        options = {"graders_per_comparison": GRADERS + 1, "hold_flagged": False}
        study = self.post("studies/", name="study", task_set=self.task_set, options=options)
        self.study = f"studies/{study['id']}/"
        self.await_jobs()
        self.post(f"{self.study}open/")

    def invite(self, name):
        fields = {"email": f"{name}@example.org", "any_occupation": True}
        return self.post(f"{self.study}graders/", **fields)["url"]

    def hire_graders(self):
        self.graders = Graders(Grader(self.urls, self.invite(f"g{n}")) for n in range(GRADERS))
        return self.graders

    def await_jobs(self):
        def have_ended():
            unended = self.site.query(UNENDED)
            assert "failed" not in [state for _, _, state, *_ in unended], self.describe()
            if unended and self._hurries:  # as if the rest after an outage had passed
                self.site.query("UPDATE tasks_job SET not_before = NULL WHERE state = 'queued'")
            return not unended

        self.until(have_ended)

    def await_jobs_held_by(self, cause, *, lane):
        held = f"SELECT id FROM tasks_job WHERE error = '{cause}' AND lane = '{lane}'"
        self.until(lambda: self.site.query(held))

    def note_killed_jobs(self):
        """Call it while no job's process can run. Returns their lanes."""
        running = self.site.query("SELECT id, lane FROM tasks_job WHERE state = 'running'")
        self.killed_jobs |= {pk for pk, _ in running}
        self.runs_killed += [lane for _, lane in running].count("models")
        if self._hurries:  # as if the time that a job or a message may stay silent had passed
            silent = f"SET heartbeat_at = {LONG_AGO}, sent_at = {LONG_AGO}"
            # A process that is held still may have a row locked.
            unlocked = "SELECT id FROM tasks_job FOR NO KEY UPDATE SKIP LOCKED"
            self.site.query(f"UPDATE tasks_job {silent} WHERE id IN ({unlocked})")
        return {lane for _, lane in running}

    def read_the_last_document(self):
        """A new grader is given the last round's Word file, and loads all that it is shown by."""
        last = f"""
            SELECT max(c.id) FROM grading_comparison c
            JOIN tasks_taskversion v ON v.id = version_id JOIN tasks_task t ON t.id = task_id
            WHERE external_id = '{TASKS[0]}'"""
        self.site.query(f"UPDATE grading_seat SET priority = -1e9 WHERE comparison_id = ({last})")
        Grader(self.urls, self.invite("reader")).read_two_documents()

    @contextmanager
    def round(self, *, troubles=()):
        """Runs are under way in here, and graders are submitting. It yields the step that queues
        files, and afterwards sees everything through. `troubles` are all that a grader may meet."""
        self.rounds += 1
        system = self.import_work_by(f"round-{self.rounds}")
        self.generate()
        self.graders.ask_for_a_verdict()
        yield lambda: self.post(f"{self.study}systems/", system=system)
        self.model.may_answer.set()
        self.await_jobs()
        self.graders.ask_for_a_verdict()
        self.graders.await_verdicts(describe=self.describe)
        assert self.graders.rest() <= set(troubles), self.logs()

    def grade_on(self):
        self.graders.ask_for_a_verdict()
        self.graders.await_verdicts(describe=self.describe)

    def check_the_books(self, *, also_judged=()):
        """Once the graders have left."""
        query, acknowledged = self.site.query, dict(also_judged)
        drafts = dict(query("SELECT token, draft_critique FROM grading_assignment"))
        for grader in self.graders:
            assert grader.mistake is None
            assert drafts[grader.pair.split("/")[2]] == grader.draft
            acknowledged |= grader.submitted
        judgments = "grading_judgment JOIN grading_assignment a ON a.id = assignment_id"
        assert sorted(query(f"SELECT token, critique FROM {judgments}")) == sorted(
            acknowledged.items()
        )
        exported = cast.rows_of(self.request("GET", f"{self.study}results/judgments.csv").text)
        assert sorted(row["critique"] for row in exported) == sorted(acknowledged.values())

        assert query(UNENDED) == []
        tried_again = query("SELECT id FROM tasks_job WHERE attempts != 1")
        assert {pk for (pk,) in tried_again} <= self.killed_jobs
        assert self.model.asked() == {0: self.runs, 1: self.runs + self.runs_killed}
        answered = "inference_call WHERE state = 'answered'"
        assert self._count(answered) == 2 * self.runs
        assert self._count("inference_call") == 2 * self.runs + self.runs_killed
        assert self._count("sources_run WHERE origin_id IS NOT NULL") == self.runs
        files = len(TASKS) * (3 + self.rounds)
        assert (self._count("tasks_preparation"), self._count("tasks_rendition")) == (files, files)
        self.site.run("verify")

    def _count(self, rows):
        return self.site.query(f"SELECT count(*) FROM {rows}")[0][0]
