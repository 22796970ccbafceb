from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from blindgrade.errors import Refusal
from config.management.base import DataCommand, say
from config.management.file_progress import file_progress
from tasks.sources.catalogue import task_set_named
from tasks.sources.exporting import Export, export_set, export_submission
from tasks.sources.exporting.packing import check_destination
from tasks.sources.parts.published import take_back
from tasks.sources.parts.standing import PARTS


class Command(DataCommand):
    help = "Write a task set, or one system's deliverables, in GDPval's layout."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("set_name", metavar="SET")
        parser.add_argument(
            "--out",
            metavar="PATH",
            type=Path,
            required=True,
            help="a new or empty folder, or a new .zip",
        )
        parser.add_argument(
            "--system", metavar="NAME", help="write this system's deliverables as a submission"
        )
        parser.add_argument("--sample", metavar="N", type=int, help="of that system; 1 by default")
        parser.add_argument(
            "--part", choices=PARTS, help="of a split set, and nothing of the other"
        )

    def handle(
        self, *, set_name: str, out: Path, system: str | None, sample: int | None, **options: Any
    ) -> None:
        if system is None and sample is not None:
            raise Refusal("--sample needs --system.")
        task_set, folder = task_set_named(set_name), Path(out)
        as_zip = folder.suffix.lower() == ".zip" and not folder.is_dir()
        if not as_zip:
            check_destination(folder)
        elif folder.exists():
            raise Refusal(f"{folder} exists already. Give a new name.")
        part = options["part"] or ""
        if system is None:
            export = export_set(task_set=task_set, part=part)
        else:
            number = 1 if sample is None else sample
            export = export_submission(
                task_set=task_set, system_name=system, sample=number, part=part
            )
        try:
            if as_zip:
                _write_zip(export, folder)
            else:
                with file_progress("Exporting") as advance:
                    export.write_to(folder, progress=advance)
        except BaseException:  # nothing of it is left, so nothing was published
            if export.mark:
                take_back(task_set=task_set, export_id=export.mark.pk, actor=None)
            raise
        say(f"Wrote {export.summary} to {folder}.")
        for warning in export.warnings:
            say(f"Warning: {warning}")


def _write_zip(export: Export, path: Path) -> None:
    """No part of a zip is left if this fails."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            try:
                file.writelines(export.zip_chunks())
                file.flush()
            except BaseException:
                path.unlink()
                raise
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror}.") from None
