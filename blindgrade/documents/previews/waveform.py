"""A recording's loudness over time, in a grey that shows on light and dark pages."""

import math
from pathlib import Path

import numpy as np
from PIL import Image

from blindgrade.documents.ffmpeg import piped_ffmpeg, probe
from blindgrade.documents.previews.bitmaps import MEDIA_TYPE
from blindgrade.documents.previews.result import Part

WIDTH, HEIGHT = 1600, 241
GREY = (128, 136, 148)
PEAK_OPACITY = 140
_FULL_SCALE = 32768


def draw_waveform(path: Path, folder: Path, seconds: float) -> tuple[Part, bool]:
    """The picture, and whether the recording is silent throughout.

    Peaks are faint and the average is solid. Full height is full scale in every recording.
    """
    peaks, averages = _levels(path, seconds)
    from_middle = np.abs(np.arange(HEIGHT) - HEIGHT // 2)[:, None] / (HEIGHT // 2)
    pixels = np.full((HEIGHT, WIDTH, 4), (*GREY, 0), np.uint8)
    pixels[from_middle <= peaks, 3] = PEAK_OPACITY
    pixels[from_middle <= averages, 3] = 255
    target = folder / "waveform.webp"
    Image.fromarray(pixels).save(target, "WEBP", lossless=True, quality=20, method=1)
    return Part(target, MEDIA_TYPE), not peaks.any()


def _levels(path: Path, seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """One column's samples are in memory at a time. Channels are not mixed: they could cancel."""
    sound = next(s for s in probe(path)["streams"] if s.get("codec_type") == "audio")
    rate, channels = int(sound["sample_rate"]), sound["channels"]
    peaks, averages = np.zeros(WIDTH), np.zeros(WIDTH)
    options = ("-map", "0:a:0", "-af", "aresample=first_pts=0", "-f", "s16le")
    with piped_ffmpeg(path, *options) as output:
        done = 0
        for column in range(WIDTH):
            end = math.ceil(seconds * rate * (column + 1) / WIDTH)
            data = output.read(2 * channels * (end - done))
            done = end
            samples = np.frombuffer(data, "<i2", len(data) // 2).astype(np.float32) / _FULL_SCALE
            if samples.size:
                peaks[column] = np.abs(samples).max()
                averages[column] = np.sqrt(np.square(samples).mean())
        while output.read(1 << 20):
            pass
    return peaks, averages
