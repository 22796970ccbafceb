"""What a zip's directory says of each member: its name, and whether it belongs there."""

import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from blindgrade.documents.errors import UnsafeFile
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.zips import UTF8_FLAG, check_path

_UNICODE_PATH, _ZIP64 = 0x7075, 0x0001
_NOT_FILES = {stat.S_IFLNK: "a symbolic link", stat.S_IFBLK: "a device", stat.S_IFCHR: "a device"}
# What systems and tools leave in a folder unasked. Each names a user, a machine or a path.
_LITTER = {
    "Folder data of macOS": (
        r"__MACOSX|\.DS_Store|\._.+|\.Spotlight-V100|\.Trashes|\.fseventsd|\.AppleDouble|Icon\r"
    ),
    "Folder data of Windows": r"(eh)?Thumbs\.db|desktop\.ini|\$RECYCLE\.BIN|.+Zone\.Identifier",
    "Lock file of an editor": r"~\$.+\.(do[ct]|xl[st]|p[po]t)[xmb]?|\.~lock\..+#|\..+\.sw[op]",
    "Compiled Python cache": r"__pycache__",
    "Folder of an AI tool": (
        r"\.(claude|cursor|codex|gemini|windsurf|codeium|copilot|continue|cline|roo|kilocode|kiro"
        r"|qwen|opencode|openhands|goose|junie|trae|augment|amazonq|tabnine|specstory|aider(.+)?)"
    ),
    "Folder of a development tool": (
        r"\.(idea|vs|vscode|fleet|zed|ipynb_checkpoints|virtual_documents|spyproject|Rproj\.user"
        r"|Rhistory)|xcuserdata"
    ),
    "Cache of a tool": r"\.(pytest|mypy|ruff)_cache",
    # Authors are in every commit, and each commit's id depends on them.
    "Version history": r"\.git|\.hg|\.svn|\.bzr|\.jj",
}
_LITTER_PATHS = {
    what: re.compile(rf"(.*?/)??({names.replace('.+', '[^/]+')})(?=/|$)", re.IGNORECASE)
    for what, names in _LITTER.items()
}


@dataclass(frozen=True)
class Member:
    entry: zipfile.ZipInfo
    name: str
    has_known_encoding: bool

    @property
    def written_name(self) -> str | bytes:
        return self.name if self.has_known_encoding else self.name.encode("cp437")

    @property
    def is_folder(self) -> bool:
        return self.name.endswith("/")

    @property
    def has_extra_fields(self) -> bool:
        return any(kind not in {_ZIP64, _UNICODE_PATH} for kind, _ in _extra_fields(self.entry))

    def litter(self) -> tuple[str, str] | None:
        """What kind of litter this is or lies in, and the path of that."""
        found = [(what, path.match(self.name)) for what, path in _LITTER_PATHS.items()]
        paths = [(what, match[0]) for what, match in found if match]
        return min(paths, key=lambda pair: len(pair[1]), default=None)


def read_member(entry: zipfile.ZipInfo, nesting: Nesting) -> Member:
    """Raises UnsafeFile for one that would reach outside the folder it is unpacked in."""
    known = _unicode_name(entry)
    # In Shift JIS and GBK, the byte of a backslash is also the second half of some characters.
    name = entry.orig_filename if known is None else known.replace("\\", "/")
    check_path(name, nesting)
    check_path(entry.orig_filename, nesting)
    member = Member(entry, name, known is not None)
    kind = _NOT_FILES.get(stat.S_IFMT(entry.external_attr >> 16))
    if kind and not member.litter():  # litter is never unpacked
        raise UnsafeFile(
            f"The archive holds {kind}, {nesting.quoted(name)}. Pack it again with ordinary files."
        )
    return member


def _unicode_name(entry: zipfile.ZipInfo) -> str | None:
    if entry.flag_bits & UTF8_FLAG:
        return entry.orig_filename
    raw = entry.orig_filename.encode("cp437")
    checksum = struct.pack("<BI", 1, zlib.crc32(raw))
    for kind, body in _extra_fields(entry):
        if kind == _UNICODE_PATH and body.startswith(checksum) and body[5:]:
            raw = body[5:]
    try:
        return raw.decode()  # macOS writes UTF-8 and does not say so
    except UnicodeDecodeError:
        return None


def _extra_fields(entry: zipfile.ZipInfo) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position + 4 <= len(entry.extra):
        kind, size = struct.unpack_from("<HH", entry.extra, position)
        yield kind, entry.extra[position + 4 : position + 4 + size]
        position += 4 + size
