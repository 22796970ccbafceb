"""`./run` in a copy of its files, with a PATH that holds only stand-ins which log their calls."""

import hashlib
import os
import pty
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from scripts import packages, programs, uv
from scripts.console import SetupError
from scripts.packages import Machine
from scripts.programs import CHROMIUM, FFMPEG, LIBREOFFICE, POSTGRESQL, REDIS

ROOT = Path(__file__).resolve().parents[1]
PRINT_UV_VERSION = '[ "$1" != --version ] || echo "uv 0.13.0"'
APT_INSTALL = "env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="apt is for Linux")


class Checkout:
    def __init__(self, folder):
        self.root, self.path, self.log = folder / "my checkout", folder / "path", folder / "log"
        shutil.copytree(ROOT / "scripts", self.root / "scripts")
        shutil.copy(ROOT / "run", self.root)
        self.log.touch()
        self.add("uv", PRINT_UV_VERSION)
        self.add("fc-list", "; ".join(f"echo {family}" for family in programs.FONTS_BY_FAMILY))
        for name in ("soffice", "bwrap", "ffmpeg", "chromium", "postgres", "redis-server"):
            self.add(name)
        for name in ("exiftool", "unzip"):
            self.add(name)
        for name in ("blindgrade", "python", "ruff", "mypy", "lint-imports", "pytest"):
            self.add_to_venv(name)

    def add(self, name, body="", folder=None):
        program = (folder or self.path) / name
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_text(f'#!/bin/sh\necho {name} "$@" >> "{self.log}"\n{body}\n')
        program.chmod(0o755)
        return program

    def add_to_venv(self, name, body=""):
        self.add(name, body, self.root / ".venv" / "bin")

    def calls(self, *names):
        return [line for line in self.log.read_text().splitlines() if line.split(" ")[0] in names]

    def run(self, *words, uid=1000, env=(), **options):
        start = (
            f"import os, runpy, sys; os.geteuid = lambda: {uid}; sys.path[0] = {str(self.root)!r};"
            f"runpy.run_path({str(self.root / 'run')!r})"
        )
        options = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, **options}
        return subprocess.run(
            [sys.executable, "-S", "-c", start, *words],
            env={"PATH": str(self.path), **dict(env)},
            cwd=self.root.parent,
            stdout=subprocess.PIPE,
            text=True,
            timeout=60,
            **options,
        )

    def lock_uv(self, digest=None):
        wheel = (
            self.root
            / f"uv-musllinux_1_1_{os.uname().machine}.macosx_11_0_{os.uname().machine}.whl"
        )
        with zipfile.ZipFile(wheel, "w") as archive:
            archive.writestr("uv-0.13.0.data/scripts/uv", f"#!/bin/sh\n{PRINT_UV_VERSION}")
        digest = digest or hashlib.sha256(wheel.read_bytes()).hexdigest()
        (self.root / "uv.lock").write_text(
            '[[package]]\nname = "uv"\n'
            f'wheels = [{{url = "{wheel.as_uri()}", hash = "sha256:{digest}"}}]'
        )
        return wheel


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path.resolve())


@pytest.fixture
def without_ffmpeg(checkout):
    (checkout.path / "ffmpeg").unlink()
    for name in ("apt-get", "sudo", "env"):
        checkout.add(name, "echo chatter")
    return checkout


def test_other_words_go_to_blindgrade_with_nothing_added(checkout):
    checkout.add_to_venv("blindgrade", 'printf "%s|" "$@" "$PWD" "$PPID"; exit 3')
    done = checkout.run("export", "my study")
    assert done.stdout == f"export|my study|{checkout.root.parent}|{os.getpid()}|"
    assert (done.stderr, done.returncode) == ("", 3)


def test_a_stale_environment_is_synced_off_standard_output_and_loses_nothing(checkout):
    checkout.add(
        "uv", f'{PRINT_UV_VERSION}\ncase "$*" in *--check) exit 1;; sync*) echo added;; esac'
    )
    done, venv = checkout.run("demo"), checkout.root / ".venv"
    assert done.stdout == ""
    assert done.stderr == f"Installing Blindgrade's Python packages into {venv}\nadded\n"
    assert checkout.calls("uv")[-1] == (
        f"uv sync --frozen --inexact --project {checkout.root} --python {venv}/bin/python --no-dev"
    )


def test_a_failed_sync_stops_everything(checkout):
    checkout.add("uv", f'{PRINT_UV_VERSION}\n[ "$1" != sync ]')
    assert checkout.run("demo").returncode == 1
    assert checkout.calls("blindgrade") == []


def test_an_old_uv_gives_way_to_the_locked_one_which_is_downloaded_once(checkout):
    checkout.add("uv", "echo uv 0.4.30")
    checkout.lock_uv()
    first, second = checkout.run("demo"), checkout.run("demo")
    tools = checkout.root / ".tools"
    assert first.stderr == f"Downloading uv, the Python package installer, into {tools}\n"
    assert (second.stderr, list(tools.iterdir())) == ("", [tools / "uv"])
    assert checkout.calls("blindgrade") == ["blindgrade demo"] * 2


def test_a_download_with_the_wrong_hash_is_not_kept(checkout):
    (checkout.path / "uv").unlink()
    checkout.lock_uv(digest="0" * 64)
    done = checkout.run("demo")
    assert done.stderr.endswith(f"does not match its hash in uv.lock. {uv.BY_HAND}\n")
    assert (done.returncode, (checkout.root / ".tools").exists()) == (1, False)


def test_a_failed_download_says_how_to_get_uv(checkout):
    (checkout.path / "uv").unlink()
    checkout.lock_uv().unlink()
    message = checkout.run("demo").stderr.splitlines()[-1]
    assert message.startswith("Could not download uv: ")
    assert message.endswith(uv.BY_HAND)


@pytest.mark.parametrize(
    ("system", "machine"),
    [("linux", "x86_64"), ("linux", "aarch64"), ("darwin", "arm64"), ("darwin", "x86_64")],
)
def test_the_lock_file_has_uv_for_the_usual_machines(system, machine):
    url, _ = uv.locked_wheel(ROOT / "uv.lock", system=system, machine=machine)
    assert url.endswith(f"_{machine}.whl")


def test_an_unusual_machine_is_told_to_bring_uv():
    with pytest.raises(SetupError, match="no ready-made uv for freebsd14 on amd64"):
        uv.locked_wheel(ROOT / "uv.lock", system="freebsd14", machine="amd64")


def test_every_check_runs_on_test_settings_and_pytest_comes_last(checkout):
    checkout.add_to_venv("python", 'echo "$DJANGO_SETTINGS_MODULE in $PWD"')
    done = checkout.run("test", "-k", "x", env={"DJANGO_SETTINGS_MODULE": "config.settings"})
    *checks, last = checkout.calls("ruff", "mypy", "lint-imports", "python", "pytest")
    assert sorted(checks) == [
        "lint-imports",
        "mypy",
        "python -m django makemigrations --check --dry-run",
        "ruff check . run",
        "ruff format --check . run",
    ]
    assert last == "pytest -k x"
    assert (done.stdout, done.returncode) == (f"tests.settings in {checkout.root}\n", 0)


def test_with_no_arguments_the_database_tests_also_run_on_postgresql(checkout):
    checkout.add_to_venv("python", 'case "$2" in tests.on_postgresql) echo 1 failed; exit 1; esac')
    done = checkout.run("test")
    (again,) = [call for call in checkout.calls("python") if "tests.on_postgresql" in call]
    assert "-m database and not browser and not exhaustive" in again
    assert len(checkout.calls("pytest")) == 1
    assert (done.stdout, done.returncode) == ("1 failed\n", 1)
    assert done.stderr.splitlines()[-1] == "Failed: tests on PostgreSQL."


def test_a_failing_check_fails_the_run_without_hiding_the_rest(checkout):
    for name in ("mypy", "pytest"):
        checkout.add_to_venv(name, "exit 1")
    done = checkout.run("test")
    assert (done.stderr.splitlines()[-1], done.returncode) == ("Failed: types, tests.", 1)


@linux_only
def test_with_no_terminal_it_prints_the_commands_and_goes_on(without_ffmpeg):
    assert without_ffmpeg.run("demo").stderr.splitlines() == [
        "Not on this machine: ffmpeg.",
        "To install:",
        "  sudo apt-get update",
        f"  sudo {APT_INSTALL} ffmpeg",
        "Going on without. Some files may get no preview, or look wrong in it.",
    ]
    assert without_ffmpeg.calls("sudo", "apt-get", "blindgrade") == ["blindgrade demo"]


def test_the_tests_do_not_go_on_without_their_programs(without_ffmpeg):
    assert without_ffmpeg.run("test").returncode == 1
    assert without_ffmpeg.calls("pytest") == []


@linux_only
@pytest.mark.parametrize(("options", "sudo"), [({"uid": 0}, ""), ({"env": {"CI": "1"}}, "sudo ")])
def test_root_and_ci_install_without_asking(without_ffmpeg, options, sudo):
    assert without_ffmpeg.run("demo", **options).stdout == ""
    assert without_ffmpeg.calls("sudo", "apt-get", "env") == [
        f"{sudo}apt-get update",
        f"{sudo}{APT_INSTALL} ffmpeg",
    ]


@linux_only
@pytest.mark.parametrize(("answer", "steps"), [(b"\n", 2), (b"Y\n", 2), (b"n\n", 0), (b"\x04", 0)])
def test_at_a_terminal_it_asks_first(without_ffmpeg, answer, steps):
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal) as screen:
        keys.write(answer)
        without_ffmpeg.run("demo", stdin=screen, stderr=screen)
    assert len(without_ffmpeg.calls("sudo")) == steps
    assert without_ffmpeg.calls("blindgrade") == ["blindgrade demo"]


@linux_only
def test_without_apt_even_root_only_gets_advice(without_ffmpeg):
    (without_ffmpeg.path / "apt-get").unlink()
    advice = without_ffmpeg.run("demo", uid=0).stderr.splitlines()[1]
    assert advice == "Install them with your package manager. On Debian that would be:"
    assert without_ffmpeg.calls("env", "blindgrade") == ["blindgrade demo"]


def test_asking_for_help_installs_no_programs(without_ffmpeg):
    assert without_ffmpeg.run("demo", "--help", uid=0).stderr == ""


def test_libreoffice_without_impress_counts_as_missing(checkout, monkeypatch):
    monkeypatch.setenv("PATH", str(checkout.path))
    folder = checkout.root / "program"
    (checkout.path / "soffice").unlink()
    (checkout.path / "soffice").symlink_to(checkout.add("soffice", folder=folder))
    for part in ("swriter", "scalc", "smath"):
        checkout.add(part, folder=folder)
    assert programs.missing(for_tests=False) == [LIBREOFFICE]
    checkout.add("simpress", folder=folder)
    assert programs.missing(for_tests=False) == []


@linux_only
def test_ubuntus_snap_and_its_stub_are_not_chromium(checkout, monkeypatch):
    monkeypatch.setenv("PATH", str(checkout.path))
    (checkout.path / "chromium").unlink()
    (checkout.path / "chromium").symlink_to(checkout.add("snap"))
    checkout.add("chromium-browser", 'exec /snap/bin/chromium "$@"')
    assert programs.system_chromium() is None
    chrome = checkout.add("google-chrome")
    assert programs.system_chromium() == chrome


def lines(wanted, machine):
    return [" ".join(command) for command in packages.commands(wanted, machine)]


def test_servers_that_came_for_the_tests_are_not_left_running():
    assert lines([CHROMIUM, POSTGRESQL, REDIS], Machine("apt", root=True, systemd=True))[1:] == [
        f"{APT_INSTALL} chromium-headless-shell postgresql redis-server",
        "systemctl disable --now postgresql redis-server",
    ]


def test_ubuntu_gets_playwrights_chromium():
    assert lines([CHROMIUM], Machine("apt", ubuntu=True)) == [
        f"{ROOT}/.venv/bin/python -m playwright install --with-deps chromium"
    ]


def test_homebrew_installs_formulae_and_casks_without_sudo():
    assert lines([LIBREOFFICE, FFMPEG, CHROMIUM, REDIS], Machine("brew")) == [
        "brew install --formula ffmpeg redis",
        "brew install --cask libreoffice",
        f"{ROOT}/.venv/bin/python -m playwright install chromium",
    ]
