"""A zip is packed afresh from its scrubbed members. Their names are part of the work, and stay."""

import hashlib
import posixpath
import stat
import tempfile
import zipfile
from pathlib import Path
from typing import IO

from blindgrade.documents.errors import DocumentError, MachineFault, NoScrubber, UnsafeFile
from blindgrade.documents.scrubbing.archives.members import Member, read_member
from blindgrade.documents.scrubbing.nesting import FileScrubber, Nesting
from blindgrade.documents.scrubbing.zips import check_entries, extract_entry, write_entry


def scrub_archive(
    source: IO[bytes], target: IO[bytes], nesting: Nesting, scrub_member: FileScrubber
) -> None:
    with zipfile.ZipFile(source) as archive:
        members = _work([read_member(entry, nesting) for entry in archive.infolist()], nesting)
        check_entries(archive, nesting)
        if nesting.is_outermost and all(member.is_folder for member in members):
            raise DocumentError("The archive is empty: it holds no files.")
        with zipfile.ZipFile(target, "w") as copy:
            for member in members:
                if member.is_folder:
                    write_entry(copy, member.written_name, b"", mode=stat.S_IFDIR | 0o755)
                    continue
                with tempfile.TemporaryDirectory() as folder:
                    original = extract_entry(archive, member.entry, Path(folder, "original"))
                    content = _scrubbed(original, member.name, nesting, scrub_member)
                    write_entry(copy, member.written_name, content, mode=_mode(content))


def _work(members: list[Member], nesting: Nesting) -> list[Member]:
    """In order of name. Only some programs list folders, so one is listed only if it is empty."""
    kept = []
    for member in members:
        if litter := member.litter():
            nesting.removed(*litter)
        else:
            kept.append(member)
        if member.has_extra_fields:
            nesting.removed("Owners and exact times in the zip")
    kept.sort(key=lambda member: member.name)
    following = [*(member.name for member in kept[1:]), ""]
    kept = [
        member
        for member, next_name in zip(kept, following, strict=False)
        if not (member.is_folder and next_name.startswith(member.name))
    ]
    return sorted(kept, key=lambda member: member.name != "mimetype")


def _scrubbed(original: Path, name: str, nesting: Nesting, scrub_member: FileScrubber) -> Path:
    """The scrubbed copy, or else the original, which the administrator must then decide on."""
    if not original.stat().st_size:
        return original
    copy = original.with_name("copy")
    try:
        with nesting.inside(name):
            scrub_member(original, copy, posixpath.splitext(name)[1], nesting)
    except (UnsafeFile, MachineFault):
        raise
    except DocumentError as error:
        with nesting.inside(name):
            nesting.unscrubbed()
            if not isinstance(error, NoScrubber):
                nesting.left("Any metadata, because the file could not be read", str(error))
        with original.open("rb") as file:
            nesting.originals.add(hashlib.file_digest(file, "sha256").hexdigest())
        return original
    return copy


def _mode(content: Path) -> int:
    """A script can be run, whether or not its author's system could say so."""
    with content.open("rb") as file:
        return stat.S_IFREG | (0o755 if file.read(2) == b"#!" else 0o644)
