"""Short synthetic recordings, and what ffmpeg makes of them."""

import subprocess

from tests.marked_files import MARKER

SOUND = "-f lavfi -i sine=440:d=0.7,afade=t=out:st=0.3:d=0.1"
PICTURES = "-f lavfi -i testsrc=s=64x48:r=10:d=0.7,format=yuv420p"
FILM = f"{PICTURES} {SOUND}"
CHAPTERS = """;FFMETADATA1
[CHAPTER]
TIMEBASE=1/1000
START=0
END=300
title=Opening
[CHAPTER]
TIMEBASE=1/1000
START=300
END=700
title=Finale é
"""
SUBTITLES = "1\n00:00:00,100 --> 00:00:00,600\nHello there\n"


def record(path, options, *, marker=MARKER):
    """`options` may name other files in the same folder."""
    tags = [f"-metadata {key}={marker}" for key in ("title", "artist", "comment")]
    tags += [f"-metadata:s:0 {key}={marker}" for key in ("title", "handler_name")]
    tags += ["-metadata creation_time=2024-05-06T07:08:09Z"]
    command = f"ffmpeg -v error -y {options} {' '.join(tags)}"
    subprocess.run([*command.split(), path], cwd=path.parent, check=True)
    return path


def decoded(path):
    """The time and checksum of every picture and stretch of sound, with ffmpeg's complaints."""
    options = ["-map", "0:V?", "-map", "0:a?", "-f", "framemd5", "-"]
    command = ["ffmpeg", "-v", "error", "-err_detect", "crccheck", "-i", path, *options]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    frames = sorted(line for line in done.stdout.splitlines() if not line.startswith("#"))
    assert frames
    return frames, done.stderr


def samples(path):
    command = ["ffmpeg", "-v", "error", "-i", path, "-f", "s32le", "-"]
    return subprocess.run(command, capture_output=True, check=True).stdout
