"""Files that no judge can take in."""

from grading.autograder.case import Reading, Section
from tasks.packets.viewers.source import PreviewSource

CAD = "a 3D CAD model"
# What a project carries along, and nobody opens to grade it.
_INCIDENTAL = ("File", "Font", "Data", "Database")


def read_media(source: PreviewSource) -> Reading:
    return Reading(unperceived="video" if source.layout["video"] else "audio")


def read_card(source: PreviewSource) -> Reading:
    """With no download, a person cannot see the file either, and grades without it."""
    kind = source.layout["type"]
    if "source" in source.layout:  # a person gets drawings of it, and can open it in a program
        return Reading(unperceived=CAD)
    if source.download_url and not (source.within and kind in _INCIDENTAL):
        return Reading(unperceived=f"a file that has no preview ({kind})")
    return Reading((Section(f"[{kind}. This file cannot be shown here.]"),))
