"""Blindgrade works where there is no checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from scripts.uv import find_or_fetch
from tests.browser import chromium
from tests.config.deployment import main_path
from tests.end_to_end import steps
from tests.installation import Installation

ROOT = Path(__file__).parents[3]
NOT_SHIPPED = {".ci", "benchmarks", "docs", "scripts", "tests"}


def tracked_files():
    listed = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


def build_wheel(folder):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    return wheel


def test_the_wheel_and_the_image_get_every_file_of_the_product(tmp_path):
    product = [name for name in tracked_files() if "/" in name]
    product = [name for name in product if name.split("/")[0] not in NOT_SHIPPED]
    moved = ("templates/", "static/")
    wanted = {f"config/{name}" if name.startswith(moved) else name for name in product}

    with zipfile.ZipFile(build_wheel(tmp_path)) as wheel:
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}

    assert {"config/templates/base.html", "blindgrade/sandbox/passwd"} < wanted
    assert wanted - shipped == set()
    assert {name.split("/")[0] for name in shipped} == {name.split("/")[0] for name in wanted}
    let_in = set((ROOT / ".dockerignore").read_text().splitlines())
    assert {f"!{name.split('/')[0]}" for name in product} < let_in


@pytest.mark.exhaustive
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_a_study_from_any_folder(tmp_path, source):
    """With the newest packages that pyproject.toml allows. From git, it is the last commit."""
    tools = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    package = build_wheel(tmp_path) if source == "wheel" else f"git+{ROOT.as_uri()}"
    install = ["tool", "install", "--compile-bytecode", "--python", sys.executable, package]
    uv = find_or_fetch(root=ROOT)
    subprocess.run([uv, *install], cwd=tmp_path, env=os.environ | tools, check=True)
    (folder := tmp_path / "a földer").mkdir()
    for name in ("accounts", "blindgrade", "config", "grading", "tasks"):
        (folder / f"{name}.py").write_text("raise SystemExit('A stray file was imported.')")
    site = Installation(folder, PATH=os.defpath, PYTHONPATH="")
    site.command = tmp_path / "bin/blindgrade"

    assert "ok       Sandbox" in site.run("doctor").stdout
    with site.serving() as server:
        main_path.open_a_study(site, "a")
        with chromium() as browser:
            page = main_path.new_page(browser)
            steps.accept(page, steps.invite(site))
            main_path.prefer_the_model(page)
        row = main_path.read_the_results(site, server.url)
    with site.start("demo", "--port", 0) as demo:
        demo.wait_for("Press Ctrl-C")

    assert page.failures == []
    assert (row["wins"], row["grades"]) == ("1", "1")
    assert "Traceback" not in server.output() + demo.output()
    shutil.rmtree(tmp_path / "tools")
