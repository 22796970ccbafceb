import io
import json
from dataclasses import dataclass

from PIL import Image

from blindgrade.agent.client import ModelClient
from blindgrade.agent.events import event_from_json, event_to_json
from blindgrade.agent.journal import MemoryJournal
from blindgrade.agent.materials import ReferenceFile
from blindgrade.agent.outcome import Outcome
from blindgrade.agent.running import run_agent, work_limits
from blindgrade.agent.scaffold import Scaffold
from blindgrade.sandbox import Sandbox


class Ledger(MemoryJournal):
    """Stores each event as a database would, and notes what it is asked to pay."""

    def __init__(self, events=(), *, allowed=None):
        super().__init__(events)
        self.asked = []
        self.allowed = allowed
        self.stop = None

    def record(self, event):
        stored = json.dumps(event_to_json(event), ensure_ascii=False).encode()
        assert event_from_json(json.loads(stored)) == event
        super().record(event)

    def why_not_pay(self, at_most):
        if len(self.asked) == self.allowed:
            return "The cap is reached."
        self.asked.append(at_most)

    def why_stop(self):
        return self.stop

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]


@dataclass
class Run:
    outcome: Outcome
    files: dict[str, bytes]
    journal: Ledger


def reference(name, content=b"", text=None):
    return ReferenceFile(name, lambda: io.BytesIO(content), text)


def run(configuration, *, references=(), journal=None, **scaffold):
    journal, scaffold = journal or Ledger(), Scaffold(**scaffold)
    arguments = {
        "request": "Write the memo.",
        "references": references,
        "configuration": configuration,
        "scaffold": scaffold,
        "journal": journal,
    }
    if not scaffold.tools:
        return Run(run_agent(sandbox=None, **arguments), {}, journal)
    with Sandbox(work_limits(scaffold)) as box:
        outcome = run_agent(sandbox=box, **arguments)
        files = {name: box.read(f"deliverable_files/{name}") for name, _ in box.collect().files}
    return Run(outcome, files, journal)


def ask(configuration, journal=None):
    return ModelClient(configuration, journal or Ledger()).ask("Hello?")


def png():
    content = io.BytesIO()
    Image.new("RGB", (40, 30), "red").save(content, "PNG")
    return content.getvalue()
