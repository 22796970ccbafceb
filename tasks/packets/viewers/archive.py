"""A zip as a tree. `?member=3.1` opens the first file of the zip that is its third."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.http import Http404
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from tasks.packets.viewers.source import PreviewSource, Viewer

# With more files than this, folders start closed.
MOST_UNFOLDED = 100
# Browsers flatten deeper markup. The rest of a deeper path stays in the file's name.
DEEPEST_FOLDER = 20


@dataclass(frozen=True)
class Member:
    source: PreviewSource
    number: int
    count: int
    previous_url: str
    next_url: str


@dataclass
class _Folder:
    folders: dict[str, "_Folder"] = field(default_factory=dict)
    files: list[dict[str, Any]] = field(default_factory=list)
    count: int = 0
    size: int = 0


def render_archive(source: PreviewSource, query: Mapping[str, str], render: Viewer) -> SafeString:
    if "member" not in query:
        return _render_tree(source)
    trail = find_member(source, query["member"])
    shown = trail[-1].source
    context = {
        "source": source,
        "tree_url": source.link(),
        "above": [{"name": each.source.name, "url": each.source.link()} for each in trail[:-1]],
        "member": trail[-1],
        "viewer": _render_tree(shown) if shown.kind == "archive" else render(shown, query),
    }
    return render_to_string("previews/zip_member.html", context)


def find_member(source: PreviewSource, address: str) -> list[Member]:
    """The zips on the way to a member, and then the member."""
    trail = []
    for step in address.split("."):
        members = _index(source)["members"] if source.kind == "archive" else []
        if step not in map(str, range(1, len(members) + 1)):
            raise Http404("There is no such file in the zip.")
        number, entry = int(step), members[int(step) - 1]
        previous_url, next_url = (
            source.link(member=_address(source, each)) if 1 <= each <= len(members) else ""
            for each in (number - 1, number + 1)
        )
        section = _section(source, entry)
        source = source.section(section, entry["name"], member=_address(source, number))
        trail.append(Member(source, number, len(members), previous_url, next_url))
    return trail


def _index(source: PreviewSource) -> Any:
    return json.loads(source.read_part(source.layout["index"]))


def _address(source: PreviewSource, number: int) -> str:
    return f"{source.within['member']}.{number}" if "member" in source.within else str(number)


def _section(source: PreviewSource, entry: dict[str, Any]) -> Any:
    if "part" in entry:
        return json.loads(source.read_part(entry["part"]))
    card = {"type": entry["type"], "size": entry["size"], "note": entry["why"]}
    return {"kind": "card", "layout": card, "first_part": 0}


def _render_tree(source: PreviewSource) -> SafeString:
    index, root = _index(source), _Folder()
    for number, entry in enumerate(index["members"], start=1):
        *steps, name = entry["name"].split("/", DEEPEST_FOLDER)
        way = _way(root, steps)
        way[-1].files.append(
            entry | {"name": name, "url": source.link(member=_address(source, number))}
        )
        for folder in way:
            folder.count += 1
            folder.size += entry["size"]
    for name in index["folders"]:
        _way(root, name.split("/")[:DEEPEST_FOLDER])
    context = {**source.layout, "source": source, "rows": list(_rows(root, is_alone=True))}
    context["unfolded"] = root.count <= MOST_UNFOLDED
    return render_to_string("previews/zip.html", context)


def _way(root: _Folder, steps: list[str]) -> list[_Folder]:
    way = [root]
    for step in steps:
        way.append(way[-1].folders.setdefault(step, _Folder()))
    return way


def _rows(folder: _Folder, *, is_alone: bool) -> Iterator[dict[str, Any]]:
    """A folder that is all there is to see starts open."""
    is_alone = is_alone and len(folder.folders) == 1 and not folder.files
    for name, inner in folder.folders.items():
        yield {"opens": inner, "name": name, "is_alone": is_alone}
        yield from _rows(inner, is_alone=is_alone)
        yield {"closes": True}
    yield from folder.files
