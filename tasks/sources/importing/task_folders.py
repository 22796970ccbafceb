"""A folder for each task and no table. Each folder is read as the row that it stands for."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from blindgrade.errors import Refusal
from blindgrade.tables import Row, Table
from blindgrade.tables.decoding import decode
from blindgrade.tables.problems import counted, printable, some_of
from blindgrade.tables.table import letters_of
from tasks.sources.importing.bundles import (
    TOP,
    Bundle,
    composed,
    is_clutter,
    is_in_code_page,
    readable_name,
)
from tasks.sources.importing.columns import FILE_COLUMNS, TASK_COLUMNS, WORK_COLUMNS
from tasks.sources.importing.findings import Findings
from tasks.sources.importing.source import FoundFiles, Part, Source, refuse_lfs_pointer
from tasks.sources.importing.table_files import Wanted

_DEEPEST = 6
_DEEPEST_FILE = 32
_MOST_TEXT_BYTES = 16 * 1024**2
_PROMPTS = ("prompt", "request", "task")
_TEXT_COLUMNS = {
    letters_of(column): column
    for column in TASK_COLUMNS
    if column not in ("task_id", "rubric_json", "rubric_pretty", *FILE_COLUMNS)
} | {"rubric": "rubric_pretty"}
_FILE_FOLDERS = {
    **dict.fromkeys(["referencefiles", "references", "reference", "inputs"], "reference_files"),
    **dict.fromkeys(["deliverablefiles", "deliverables", "deliverable"], "deliverable_files"),
    **dict.fromkeys(["input", "inputfiles", "attachments"], "reference_files"),
    **dict.fromkeys(["expert", "expertfiles", "solution", "solutions"], "deliverable_files"),
}


@dataclass(frozen=True)
class TaskFolders:
    bundle: Bundle
    wanted: Wanted
    paths: list[PurePosixPath]
    """Those that are surely a task's. In a submission, a file named after a task is one too."""

    def source(self, findings: Findings) -> Source:
        """Their neighbours are read too, so that none is passed over in silence."""
        parents = dict.fromkeys(path.parent for path in self.paths)
        neighbours = [path for parent in parents for path in _entries(self.bundle, parent)]
        if self.wanted.is_submission:
            rows, columns = self._deliverables(neighbours), ["task_id", *WORK_COLUMNS]
        else:
            sure = set(self.paths)
            folders = [
                path
                for path in neighbours
                if path in sure or (self.bundle.is_folder(path) and path not in parents)
            ]
            rows, columns = self._tasks(folders, findings), list(TASK_COLUMNS)
        table = Table(columns, rows, _guessed_names(rows))
        return Source(self.bundle, TOP, [Part("", table)], has_table=False)

    def _tasks(self, folders: list[PurePosixPath], findings: Findings) -> list[Row]:
        rows, loose = [], []
        for folder in folders:
            place, prompt = _place(folder), prompt_in(self.bundle, folder)
            if prompt is None:
                findings.add("It has no prompt.txt or prompt.md.", place=place, column="prompt")
                continue
            cells: dict[str, object] = {"task_id": readable_name(folder.name)}
            files: dict[str, list[PurePosixPath]] = {column: [] for column in FILE_COLUMNS}
            faults = len(findings.problems)
            for path in _entries(self.bundle, folder):
                is_folder = self.bundle.is_folder(path)
                column = "prompt" if path == prompt else "" if is_folder else _text_column(path)
                if column:
                    try:
                        if column in cells:
                            raise Refusal("is the second file for this. Keep one.")
                        cells[column] = self._text_of(path, findings)
                    except Refusal as refusal:
                        message = f"“{readable_name(path.name)}” {refusal}"
                        findings.add(message, place=place, column=column)
                elif is_folder and letters_of(path.name) in _FILE_FOLDERS:
                    files[_FILE_FOLDERS[letters_of(path.name)]] += self._files_under(path)
                elif is_folder and not self.bundle.is_link(path):
                    # Taken for references, the expert's work would reach graders under its name.
                    message = (
                        f"“{readable_name(path.name)}” could hold references or the expert's work. "
                        "Move it into reference_files or deliverable_files."
                    )
                    findings.add(message, place=place, column="reference_files")
                else:
                    loose.append(path)
                    files["reference_files"].append(path)
            if len(findings.problems) == faults:
                cells |= {column: _found(paths, folder) for column, paths in files.items()}
                rows.append(Row(place, cells))
        if loose:
            findings.warnings.append(
                f"Graders and models will be given {counted(len(loose), 'file')} that lay beside a "
                f"prompt: {some_of([readable_name(str(path)) for path in loose])}. "
                "The expert's own work belongs in a folder named deliverable_files."
            )
        return rows

    def _deliverables(self, entries: list[PurePosixPath]) -> list[Row]:
        by_task: dict[str, list[PurePosixPath]] = {}
        for path in entries:
            by_task.setdefault(_task_id_of(self.bundle, path, self.wanted), []).append(path)
        rows = []
        for task_id, paths in by_task.items():
            is_ours = task_id in (self.wanted.task_ids or ())
            files = [file for path in paths if is_ours for file in self._files_under(path)]
            cells: dict[str, object] = {"task_id": task_id}
            for file in files:
                if _text_column(file) == "deliverable_text" and file.parent in paths:
                    try:
                        cells["deliverable_text"] = self._text_of(file, Findings())
                    except Refusal as refusal:
                        raise Refusal(f"{readable_name(str(file))} {refusal}") from None
                    files.remove(file)
                    break
            cells["deliverable_files"] = _found(files, paths[0].parent)
            kind = "folder" if self.bundle.is_folder(paths[0]) else "file"
            rows.append(Row(_place(paths[0], kind), cells))
        return rows

    def _files_under(self, path: PurePosixPath) -> list[PurePosixPath]:
        """A link to a folder is listed and not followed, so that reading it refuses it."""
        if not self.bundle.is_folder(path) or self.bundle.is_link(path):
            return [path]
        if len(path.parts) > _DEEPEST_FILE:
            raise Refusal(f"{readable_name(str(path))} lies too deep in folders. Zip it.")
        inside = _entries(self.bundle, path, with_hidden=True)
        return [file for entry in inside for file in self._files_under(entry)]

    def _text_of(self, path: PurePosixPath, findings: Findings) -> str:
        """A refusal's message follows the file's name."""
        with self.bundle.open(path) as stream:
            content = stream.read(_MOST_TEXT_BYTES + 1)
        if len(content) > _MOST_TEXT_BYTES:
            raise Refusal(f"holds more than {_MOST_TEXT_BYTES // 1024**2} MB of text.")
        refuse_lfs_pointer(content)
        try:
            text, guesses = decode(content)
        except Refusal:
            raise Refusal("is in an unknown text encoding. Save it as UTF-8.") from None
        if guesses:
            findings.warnings.append(
                f"{readable_name(str(path))} is not UTF-8, so its encoding was guessed. "
                "Check its accents."
            )
        return text.strip()


def find_task_folders(bundle: Bundle, wanted: Wanted) -> TaskFolders:
    """Those at the shallowest level that has any, below whatever folders wrap them."""
    level = [TOP]
    for _ in range(_DEEPEST):
        entries = [path for folder in level for path in _entries(bundle, folder)]
        level = [path for path in entries if bundle.is_folder(path) and not bundle.is_link(path)]
        if wanted.task_ids is None:
            level = [path for path in level if path.name.lower() not in FILE_COLUMNS]
            found = [path for path in level if prompt_in(bundle, path)]
        else:
            level = [path for path in level if path.name.lower() != "reference_files"]
            found = [p for p in entries if _task_id_of(bundle, p, wanted) in wanted.task_ids]
        if found:
            return TaskFolders(bundle, wanted, found)
    return TaskFolders(bundle, wanted, [])


def _entries(
    bundle: Bundle, folder: PurePosixPath, *, with_hidden: bool = False
) -> Iterator[PurePosixPath]:
    for name in bundle.names_in(folder):
        if not is_clutter(name) and (with_hidden or not name.startswith(".")):
            yield folder / name


def prompt_in(bundle: Bundle, folder: PurePosixPath) -> PurePosixPath | None:
    texts = [path for path in _entries(bundle, folder) if path.suffix.lower() in (".txt", ".md")]
    return next((path for stem in _PROMPTS for path in texts if path.stem.lower() == stem), None)


def _text_column(path: PurePosixPath) -> str:
    column = _TEXT_COLUMNS.get(letters_of(path.stem), "")
    endings = (".txt", ".md", ".json") if column == "rubric_pretty" else (".txt", ".md")
    return column if path.suffix.lower() in endings else ""


def _task_id_of(bundle: Bundle, path: PurePosixPath, wanted: Wanted) -> str:
    name = composed(readable_name(path.name)).strip()
    is_whole = name in (wanted.task_ids or ()) or bundle.is_folder(path)
    return name if is_whole else PurePosixPath(name).stem


def _found(files: list[PurePosixPath], folder: PurePosixPath) -> FoundFiles | None:
    named = [(readable_name(str(file).removeprefix(f"{folder}/")), file) for file in files]
    return FoundFiles(named) if named else None


def _guessed_names(rows: list[Row]) -> list[str]:
    found = [cell for row in rows for cell in row.cells.values() if isinstance(cell, FoundFiles)]
    paths = [str(path) for cell in found for _, path in cell.files]
    if not (guessed := [readable_name(path) for path in paths if is_in_code_page(path)]):
        return []
    return [
        f"Names that are not UTF-8 were read as Western European: {some_of(guessed)}. "
        "If they look wrong, zip the folder with UTF-8 names, or list the files in a table."
    ]


def _place(path: PurePosixPath, kind: str = "folder") -> str:
    return f"{kind} “{printable(readable_name(str(path)))}”"
