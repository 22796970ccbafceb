import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from blindgrade.documents import DocumentError, preview_file, scrub_file
from config.management.file_command import FileCommand, process_files
from tasks.packets.standalone import FIRST_PAGE, write_pages

MANIFEST = "preview.json"


class Command(FileCommand):
    help = (
        "Scrub files and show them as graders would see them, in DIR/1/, DIR/2/ and so on, "
        f"in the order given. Open {FIRST_PAGE} in each."
    )

    def handle(self, *, files: list[Path], out: Path, jobs: int | None, **options: Any) -> None:
        def preview(number: int, source: Path) -> Path:
            try:
                return _write_preview(source, out / str(number))
            except OSError as error:
                raise DocumentError(f"The preview cannot be written: {error.strerror}.") from error

        def report(source: Path, page: Path) -> None:
            print(f"{page}\t{source}", flush=True)

        process_files(files, out=out, jobs=jobs, verb="previewed", work=preview, report=report)


def _write_preview(source: Path, folder: Path) -> Path:
    """The folder appears whole or not at all, and replaces nothing but an earlier preview."""
    if (folder / MANIFEST).is_file():
        shutil.rmtree(folder)
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DocumentError(f"{folder} is in the way, and is not an earlier preview.")
    with TemporaryDirectory(dir=folder.parent, prefix=".draft-") as scratch:
        draft = Path(scratch, "preview")
        scrubbed = scrub_file(source, Path(scratch), stem=folder.name)
        preview = preview_file(scrubbed, draft)
        parts = [{"file": part.path.name, "type": part.media_type} for part in preview.parts]
        manifest = {"kind": preview.kind, "layout": preview.layout, "parts": parts}
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=1))
        write_pages(preview, name=scrubbed.path.name, folder=draft)
        draft.replace(folder)
    return folder / FIRST_PAGE
