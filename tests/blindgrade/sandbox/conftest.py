from contextlib import ExitStack

import pytest

from blindgrade.sandbox import Sandbox, WorkLimits, why_unavailable


@pytest.fixture
def boxes(tmp_path):
    """The folder in which a test's sandboxes are made."""
    # Not why_no_sandbox(), or a fault in the code under test would skip its tests.
    if reason := why_unavailable():
        pytest.skip(reason)
    return tmp_path / "boxes"


@pytest.fixture
def open_box(boxes):
    with ExitStack() as stack:
        yield lambda hidden=(), **limits: stack.enter_context(
            Sandbox(WorkLimits(**limits), parent=boxes, hidden=hidden)
        )


@pytest.fixture
def box(open_box):
    return open_box()
