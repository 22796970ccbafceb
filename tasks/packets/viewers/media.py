from collections.abc import Mapping

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from tasks.packets.viewers.source import PreviewSource

SPEEDS = ("0.5", "0.75", "1", "1.25", "1.5", "2")


def render_media(source: PreviewSource, query: Mapping[str, str]) -> SafeString:
    layout = source.layout
    video, waveform = layout["video"], layout["waveform"]
    context = {
        "name": source.name,
        "url": source.part_url(layout["part"]),
        "seconds": layout["seconds"],
        "length": clock(max(layout["seconds"], 1)),
        "waveform": "" if waveform is None else source.part_url(waveform),
        "is_silent": layout["silent"],
        "sound_tracks": layout["sound_tracks"],
        "chapters": [{**entry, "time": clock(entry["seconds"])} for entry in layout["chapters"]],
        "speeds": SPEEDS,
    }
    if video:
        subtitles = [
            {**track, "url": source.part_url(track["part"])} for track in video["subtitles"]
        ]
        poster = source.part_url(video["poster"])
        context["video"] = {**video, "poster": poster, "subtitles": subtitles}
    return render_to_string("previews/media.html", context)


def clock(seconds: float) -> str:
    """Rounded down, as the browser's own controls do."""
    minutes, rest = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"
