from collections.abc import Sequence
from typing import Any

from blindgrade.agent.configuration import ModelConfiguration
from blindgrade.agent.journal import Journal
from blindgrade.agent.materials import ReferenceFile
from blindgrade.agent.outcome import Outcome
from blindgrade.agent.scaffold import Scaffold


def run_agent(
    *,
    request: str,
    references: Sequence[ReferenceFile] = (),
    configuration: ModelConfiguration,
    scaffold: Scaffold,
    sandbox: Any | None,
    journal: Journal,
) -> Outcome:
    """Have the model do the request, or go on from where the journal's events end.

    The sandbox must be fresh, and may be None if the scaffold has no tools. This writes the
    reference files into it; the caller collects deliverable_files/ afterwards, and closes it.
    Whatever is returned is the model's own result. Otherwise this raises Stopped, FatalFailure or
    InfrastructureFailure.
    """
    raise NotImplementedError
