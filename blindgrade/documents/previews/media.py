"""Audio and video in a form that every current browser plays, with a picture to seek by."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from PIL import Image

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.ffmpeg import UNTAGGED, probe, run_ffmpeg
from blindgrade.documents.previews.bitmaps import MEDIA_TYPE
from blindgrade.documents.previews.result import Part, Preview
from blindgrade.documents.previews.waveform import draw_waveform

Stream = dict[str, Any]

LONGEST_SIDE = 1920
LONGEST_POSTER_SIDE = 1280
MOST_SUBTITLE_TRACKS = 8

# By ffprobe's names for the container and the coding. Sound is judged too, so it stays as it is.
_PLAYABLE_SOUND = {
    ("mp3", "mp3"): (".mp3", "audio/mpeg"),
    ("flac", "flac"): (".flac", "audio/flac"),
    ("wav", "pcm_s16le"): (".wav", "audio/wav"),
    ("wav", "pcm_s24le"): (".wav", "audio/wav"),
}
_LOSSLESS = ("pcm_", "alac", "flac", "wmalossless")
_H264_PROFILES = {"Baseline", "Constrained Baseline", "Main", "High"}
_TEXT_SUBTITLES = {"mov_text", "subrip", "webvtt", "ass", "ssa", "text"}
_HIGH_DYNAMIC_RANGE = {"smpte2084", "arib-std-b67"}
_TO_STANDARD_RANGE = (
    "setparams=color_primaries=bt2020:colorspace=bt2020nc,"
    "zscale=t=linear:npl=100,format=gbrpf32le,zscale=p=bt709,tonemap=hable:desat=0,"
    "zscale=t=bt709:m=bt709:r=tv"
)
_MP4 = (*UNTAGGED, "-map_chapters", "-1", "-movflags", "+faststart", "-f", "mp4")


def preview_media(path: Path, folder: Path) -> Preview:
    report = probe(path)
    streams = report.get("streams", [])
    video, sound = _main(streams, "video"), _main(streams, "audio")
    if video:
        player = _playable_video(path, folder, report, video, sound)
    elif sound:
        player = _playable_sound(path, folder, report, sound)
    else:
        raise DocumentError("The recording holds neither sound nor pictures.")
    seconds = float(probe(player.path)["format"].get("duration", 0))
    if seconds <= 0:
        raise DocumentError("The recording is empty: it lasts no time.")

    parts = [player]

    def add(part: Part) -> int:
        parts.append(part)
        return len(parts) - 1

    layout: dict[str, Any] = {"part": 0, "seconds": round(seconds, 3), "video": None}
    if video:
        poster, (width, height) = _poster(player.path, folder, seconds)
        subtitles = [
            {"part": add(part), "language": language}
            for part, language in _subtitles(path, folder, streams)
        ]
        layout["video"] = {
            "poster": add(poster),
            "width": width,
            "height": height,
            "subtitles": subtitles,
        }
    waveform, is_silent = draw_waveform(player.path, folder, seconds) if sound else (None, True)
    layout["waveform"] = add(waveform) if waveform else None
    layout["silent"] = is_silent
    layout["sound_tracks"] = sum(stream.get("codec_type") == "audio" for stream in streams)
    layout["chapters"] = [
        {"seconds": float(chapter["start_time"]), "title": chapter.get("tags", {}).get("title", "")}
        for chapter in report.get("chapters", [])
    ]
    return Preview("media", layout, tuple(parts))


def _main(streams: list[Stream], kind: str) -> Stream | None:
    """The track that a player would choose. Cover art is not a video."""
    found = [
        stream
        for stream in streams
        if stream.get("codec_type") == kind and not stream["disposition"].get("attached_pic")
    ]
    return max(found, key=lambda stream: stream["disposition"].get("default", 0), default=None)


def _playable_sound(path: Path, folder: Path, report: dict[str, Any], sound: Stream) -> Part:
    container, coding = report["format"]["format_name"], sound.get("codec_name", "")
    with path.open("rb") as file:
        is_huge_wav = file.read(4) in (b"RF64", b"BW64")
    if (container, coding) in _PLAYABLE_SOUND and not is_huge_wav:
        extension, media_type = _PLAYABLE_SOUND[container, coding]
        return Part(_link(path, folder / f"media{extension}"), media_type)
    track = ("-map", f"0:{sound['index']}")
    if coding.startswith(_LOSSLESS) and sound.get("channels", 0) <= 8:
        target = folder / "media.flac"
        run_ffmpeg(path, *track, *UNTAGGED, "-c:a", "flac", "-f", "flac", target=target)
        return Part(target, "audio/flac")
    target = folder / "media.m4a"
    if _is_ready_mp4(path, report, [sound]):
        return Part(_link(path, target), "audio/mp4")
    run_ffmpeg(path, *track, *_sound_options(sound), *_MP4, target=target)
    return Part(target, "audio/mp4")


def _playable_video(
    path: Path, folder: Path, report: dict[str, Any], video: Stream, sound: Stream | None
) -> Part:
    target = folder / "media.mp4"
    if _is_ready_mp4(path, report, [video, sound] if sound else [video]):
        return Part(_link(path, target), "video/mp4")
    options = ["-map", f"0:{video['index']}"]
    if sound:
        options += ["-map", f"0:{sound['index']}", *_sound_options(sound)]
    # AVI does not say when each picture is shown, which MP4 must.
    if _plays_everywhere(video) and report["format"]["format_name"] != "avi":
        options += ["-c:v", "copy"]
    else:
        options += _picture_options(video)
    run_ffmpeg(path, *options, "-max_muxing_queue_size", "4096", *_MP4, target=target)
    return Part(target, "video/mp4")


def _plays_everywhere(stream: Stream) -> bool:
    if stream["codec_type"] == "audio":
        is_aac = stream.get("codec_name") == "aac"
        return is_aac and stream.get("profile") in {"LC", "HE-AAC", "HE-AACv2"}
    return (
        stream.get("codec_name") == "h264"
        and stream.get("profile") in _H264_PROFILES
        and stream.get("pix_fmt") in {"yuv420p", "yuvj420p"}
        and stream.get("field_order", "progressive") in {"progressive", "unknown"}
        and max(stream["width"], stream["height"]) <= 4096
    )


def _is_ready_mp4(path: Path, report: dict[str, Any], chosen: list[Stream]) -> bool:
    """Whether it holds just these tracks, and has its index first, as a scrubbed one does."""
    with path.open("rb") as file:
        start = file.read(256)
    after_brands = start[int.from_bytes(start[:4]) :]
    return (
        start[4:8] == b"ftyp"
        and start[8:12] != b"qt  "
        and after_brands[4:8] == b"moov"
        and len(report["streams"]) == len(chosen)
        and all(map(_plays_everywhere, chosen))
    )


def _sound_options(sound: Stream) -> list[str]:
    if _plays_everywhere(sound):
        return ["-c:a", "copy"]
    channels = min(sound.get("channels") or 2, 2)
    rate = "44100" if sound.get("sample_rate") == "44100" else "48000"
    coder = ["-c:a", "aac", "-aac_coder", "fast", "-b:a", f"{128 * channels}k"]
    return [*coder, "-ac", str(channels), "-ar", rate]


def _picture_options(video: Stream) -> list[str]:
    fit = f"min(1,{LONGEST_SIDE}/max(iw*sar,ih))"
    filters = [
        "yadif=deint=interlaced",
        # H.264 needs even sides.
        f"scale='max(2,2*trunc(iw*sar*{fit}/2))':'max(2,2*trunc(ih*{fit}/2))'",
        "setsar=1",
    ]
    if video.get("color_transfer") in _HIGH_DYNAMIC_RANGE:
        filters.append(_TO_STANDARD_RANGE)
    return [
        *("-vf", ",".join([*filters, "format=yuv420p"]), "-vsync", "vfr"),
        *("-c:v", "libx264", "-preset", "veryfast", "-crf", "21"),
        *("-maxrate", "8M", "-bufsize", "16M", "-force_key_frames", "expr:gte(t,n_forced*2)"),
        # x264 names itself in a message of this type, and ffmpeg in this tag unless it is set.
        *("-bsf:v", "filter_units=remove_types=6", "-metadata:s:v", "encoder= "),
    ]


def _poster(video: Path, folder: Path, seconds: float) -> tuple[Part, tuple[int, int]]:
    frame, target = folder / "frame.bmp", folder / "poster.webp"
    options = ("-map", "0:v:0", "-frames:v", "1", "-vf", "scale=iw*sar:ih", "-pix_fmt", "bgr24")
    # Films often open on black. One that is a single still has no later frame.
    for start in (min(seconds / 10, 5), 0):
        with suppress(DocumentError):
            run_ffmpeg(video, *options, "-c:v", "bmp", "-f", "rawvideo", target=frame, start=start)
        if frame.exists() and frame.stat().st_size:
            break
    else:
        raise DocumentError("The video is damaged: none of its pictures can be read.")
    with Image.open(frame) as image:
        size = image.size
        image.thumbnail((LONGEST_POSTER_SIDE, LONGEST_POSTER_SIDE))
        image.save(target, "WEBP", quality=80, method=2)
    frame.unlink()
    return Part(target, MEDIA_TYPE), size


def _subtitles(path: Path, folder: Path, streams: list[Stream]) -> list[tuple[Part, str]]:
    tracks = [stream for stream in streams if stream.get("codec_name") in _TEXT_SUBTITLES]
    written = []
    for number, track in enumerate(tracks[:MOST_SUBTITLE_TRACKS], start=1):
        target = folder / f"subtitles-{number}.vtt"
        run_ffmpeg(path, "-map", f"0:{track['index']}", *UNTAGGED, "-f", "webvtt", target=target)
        language = track.get("tags", {}).get("language", "und")
        written.append((Part(target, "text/vtt"), "" if language == "und" else language))
    return written


def _link(source: Path, target: Path) -> Path:
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
    return target
