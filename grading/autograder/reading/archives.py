"""A zip: its listing, and then its files."""

import json
from collections.abc import Callable
from dataclasses import replace

from grading.autograder.case import Figure, Reading, Section
from grading.autograder.reading.cards import CAD
from tasks.packets.viewers.archive import find_member
from tasks.packets.viewers.source import PreviewSource

MOST_MEMBERS_READ = 100
_UNPERCEIVED = {"Sound recording": "audio", "Video": "video", "3D CAD model": CAD}


def read_archive(source: PreviewSource, read: Callable[[PreviewSource], Reading]) -> Reading:
    at, index = source.layout["index"], source.read_part(source.layout["index"])
    members = json.loads(index)["members"]
    # Finding a member reads the index again.
    held = replace(source, read_part=lambda part: index if part == at else source.read_part(part))
    listing = [f"[a zip of {source.layout['files']} files]", *(one["name"] for one in members)]
    unread = members[MOST_MEMBERS_READ:]
    if unread:
        listing.insert(1, f"[Only the first {MOST_MEMBERS_READ} are given.]")
    sections = [Section("\n".join(listing), unread=sum(one["size"] for one in unread))]
    figures: list[Figure] = []
    unperceived = [_UNPERCEIVED.get(one["type"], "") for one in unread]
    needs_sight = False
    for number, member in enumerate(members[:MOST_MEMBERS_READ], 1):
        reading, name = read(find_member(held, str(number))[-1].source), member["name"]
        sections += [
            replace(section, text=f"[in the zip: {name}]\n{section.text}")
            for section in reading.sections
        ]
        figures += [replace(one, caption=f"{name}, {one.caption}") for one in reading.figures]
        unperceived.append(reading.unperceived)
        needs_sight |= reading.needs_sight
    return Reading(
        tuple(sections), tuple(figures), needs_sight, next(filter(None, unperceived), "")
    )
