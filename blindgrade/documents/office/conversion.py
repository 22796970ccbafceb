import shutil
import subprocess
import tempfile
from pathlib import Path

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.office.installation import find_libreoffice
from blindgrade.documents.office.profile import profile_files


def convert(
    source: Path, target: Path, *, filter: str, options: str = "", recalculate: bool = False
) -> list[Path]:
    """Export `source` with one of LibreOffice's filters, and return the files written."""
    soffice = find_libreoffice()
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        for path, text in profile_files(recalculate=recalculate).items():
            (home / path).parent.mkdir(parents=True)
            (home / path).write_text(text)
        copy = shutil.copyfile(source, home / f"file{source.suffix}")
        export = ":".join(part for part in (target.suffix[1:], filter, options) if part)
        profile = f"-env:UserInstallation={(home / 'profile').as_uri()}"
        try:
            subprocess.run(
                [soffice, profile, "--headless", "--convert-to", export, "--outdir", "out", copy],
                cwd=home,
                env={"HOME": name, "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"},
                capture_output=True,
                timeout=300,
            )
        except subprocess.TimeoutExpired:
            raise DocumentError("LibreOffice took too long to convert the file.") from None
        written = [
            Path(shutil.move(path, target.with_name(target.stem + path.name.removeprefix("file"))))
            for path in sorted(home.glob("out/*"))
        ]
    if not written:
        raise DocumentError("LibreOffice could not open the file.")
    return written
