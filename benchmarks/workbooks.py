"""The time to prepare and to read long tables, the latter in Chromium.

Run it as `python -m benchmarks.workbooks [CASE...]`. It prints the table in docs/workbooks.md.
The files are synthetic. The viewer is served on loopback, without the application's database.
"""

import argparse
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path

import django
from playwright.sync_api import Page, sync_playwright

from benchmarks.long_tables import LAST_WORD, write_csv, write_xlsx
from blindgrade.documents.previews import dispatch
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.scrubbing.whole_file import scrub_whole_file
from blindgrade.documents.workshop.launch import MEMORY_BYTES
from scripts.programs import system_chromium
from tests.workbook_server import serving


@dataclass(frozen=True)
class Case:
    extension: str
    rows: int
    columns: int
    formulas: bool = False


CASES = {
    "xlsx-10": Case(".xlsx", 100_000, 10),
    "xlsx-40": Case(".xlsx", 100_000, 40),
    "xlsx-formulas": Case(".xlsx", 100_000, 10, formulas=True),
    "csv-10": Case(".csv", 100_000, 10),
    "csv-40": Case(".csv", 100_000, 40),
    "csv-million": Case(".csv", 1_000_000, 10),
}
HEADINGS = (
    *("File", "Scrub (CPU)", "Preview (CPU)", "Memory", "First paint", "Jump to the end"),
    *("Go to a cell", "Find in the last row", "Most elements"),
)

_ROW_IS_IN_VIEW = """(number) => {
    const view = document.querySelector(".workbook-pane").getBoundingClientRect();
    const last = [...document.querySelectorAll(".workbook-block th")].findLast(
        (heading) => heading.textContent == number);
    return last && last.getBoundingClientRect().top < view.bottom;
}"""
# Stops at every block that waits, so that each row of the sheet is laid out once.
_SCROLL_THROUGH = """async (pane) => {
    let [most, next] = [0, 1];
    const last = Number([...pane.querySelectorAll(".workbook-block")].at(-1).dataset.last);
    const holdsNext = ({ dataset }) => dataset.first <= next && next <= dataset.last;
    while (next <= last) {
        const block = [...pane.querySelectorAll(".workbook-block")].findLast(holdsNext);
        pane.scrollTop += block.getBoundingClientRect().top - pane.getBoundingClientRect().top;
        await new Promise(requestAnimationFrame);
        if (block.querySelector(":scope > table")) next = Number(block.dataset.last) + 1;
        most = Math.max(most, document.getElementsByTagName("*").length);
    }
    return most;
}"""


def prepare(case: Case, folder: Path) -> tuple[Preview, list[str]]:
    source = folder / f"table{case.extension}"
    if case.extension == ".csv":
        write_csv(source, case.rows, case.columns)
    else:
        write_xlsx(source, case.rows, case.columns, formulas=case.formulas)
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        return fresh.submit(scrub_and_preview, source, folder).result()


def scrub_and_preview(source: Path, folder: Path) -> tuple[Preview, list[str]]:
    """Under the pipeline's limit on memory. LibreOffice counts towards the wall time only."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    clocks = [(time.perf_counter(), time.process_time())]
    scrubbed = scrub_whole_file(source, folder, extension=source.suffix)
    clocks.append((time.perf_counter(), time.process_time()))
    preview = dispatch.preview(scrubbed.path, scrubbed.format, folder / "preview")
    clocks.append((time.perf_counter(), time.process_time()))
    times = [f"{b[0] - a[0]:.1f} s ({b[1] - a[1]:.1f})" for a, b in pairwise(clocks)]
    return preview, [*times, f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024:,} MB"]


def read(page: Page, url: str, case: Case, *, scroll: bool) -> list[str]:
    def jump() -> None:
        page.locator(".workbook-pane").evaluate("pane => pane.scrollTo(0, pane.scrollHeight)")
        page.wait_for_function(_ROW_IS_IN_VIEW, arg=case.rows)

    def enter(field: str, text: str, row: int) -> None:
        page.locator(field).fill(text)
        page.keyboard.press("Enter")
        selected = "document.querySelector('.is-selected')?.parentElement.cells[0].textContent"
        page.wait_for_function(f"row => {selected} == row", arg=row)

    def find() -> None:
        page.locator("[data-find=open]").dispatch_event("click")
        enter(".workbook-find input", LAST_WORD, case.rows)

    page.goto(url)
    paint = page.wait_for_function(
        "performance.getEntriesByName('first-contentful-paint')[0]?.startTime"
    )
    seconds = [paint.json_value() / 1000]
    middle = case.rows // 2
    for action in (jump, lambda: enter(".workbook-address", f"C{middle}", middle), find):
        page.goto(url)
        start = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - start)
    page.goto(url)
    most = f"{page.locator('.workbook-pane').evaluate(_SCROLL_THROUGH):,}" if scroll else ""
    return [*(f"{each:.2f} s" for each in seconds), most]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--no-scroll", action="store_true", help="skip the slow walk over all rows")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {min(unknown)}")
    print(f"| {' | '.join(HEADINGS)} |\n{'|---' * len(HEADINGS)}|")
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"BLINDGRADE_HOME": home, "DJANGO_SETTINGS_MODULE": "config.settings"}
        django.setup()
        for name in options.cases or CASES:
            case = CASES[name]
            with tempfile.TemporaryDirectory() as folder:
                preview, figures = prepare(case, Path(folder))
                with serving(preview) as url, sync_playwright() as playwright:
                    browser = playwright.chromium.launch(executable_path=system_chromium())
                    figures += read(browser.new_page(), url, case, scroll=not options.no_scroll)
            label = f"{case.extension[1:]}, {case.rows:,} by {case.columns}"
            print(
                f"| {label}{', uncalculated' * case.formulas} | {' | '.join(figures)} |", flush=True
            )


if __name__ == "__main__":
    main()
