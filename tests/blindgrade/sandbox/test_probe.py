import shutil

import pytest

from blindgrade.sandbox import (
    SandboxError,
    describe_sandbox,
    missing_from_sandbox,
    probe,
    why_no_sandbox,
)
from config.operations.doctor import CHECKS, Health


@pytest.fixture
def programs(tmp_path, monkeypatch, boxes):
    """The only folder on the PATH, on a machine that has not been probed yet."""
    real = shutil.which("bwrap")
    monkeypatch.setattr(probe, "_remembered", probe._Remembered())
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path / "bwrap", real


def test_the_description_and_the_doctor_name_only_what_is_there(programs, monkeypatch):
    programs[0].symlink_to(programs[1])
    monkeypatch.setattr(probe, "LIBRARIES", {"python-docx": "docx", "absent-one": "absent_one"})
    assert why_no_sandbox() is None
    assert "with python-docx." in describe_sandbox()
    assert missing_from_sandbox()[0] == "absent-one"
    finding = CHECKS["Model code"]()
    assert finding.health is Health.WARNING
    assert finding.words.startswith("It runs, but without absent-one")


@pytest.mark.skipif(not all(map(shutil.which, probe.PROGRAMS)), reason="a program is missing")
def test_the_doctor_finds_a_whole_installation_well(boxes):
    assert CHECKS["Model code"]().health is Health.OK


def test_without_bubblewrap_the_advice_is_to_install_it_and_that_is_noticed(programs, monkeypatch):
    monkeypatch.setattr(probe, "SECONDS_BEFORE_RETRYING", 0)
    finding = CHECKS["Model code"]()
    assert finding.health is Health.WARNING
    assert finding.words.endswith("sudo apt-get install bubblewrap")
    with pytest.raises(SandboxError, match="not installed"):
        describe_sandbox()
    programs[0].symlink_to(programs[1])
    assert why_no_sandbox() is None


@pytest.mark.parametrize(
    ("container", "settings", "advice"),
    [
        (True, {}, "--security-opt systempaths=unconfined"),
        (False, {"kernel/apparmor_restrict_unprivileged_userns": "1"}, "bwrap-userns-restrict"),
        (False, {"user/max_user_namespaces": "0"}, "sysctl user.max_user_namespaces="),
    ],
)
def test_a_refusal_comes_with_its_cause_and_cure(
    programs, monkeypatch, container, settings, advice
):
    programs[0].write_text("#!/bin/sh\necho 'bwrap: Permission denied' >&2; exit 1")
    programs[0].chmod(0o755)
    monkeypatch.setattr(probe, "_in_container", lambda: container)
    monkeypatch.setattr(probe, "_kernel_setting", settings.get)
    assert "bwrap: Permission denied" in why_no_sandbox()
    assert advice in why_no_sandbox()


def test_other_systems_are_told_to_use_linux(programs, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "darwin")
        assert "Run the worker on Linux" in why_no_sandbox()
