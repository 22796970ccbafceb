import re

import numpy as np
import pytest
from PIL import Image

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.ffmpeg import FfmpegMissing, probe
from blindgrade.documents.formats import identify
from blindgrade.documents.previews.media import preview_media
from blindgrade.documents.scrubbing import scrub
from tests.previewing import shown, words
from tests.recordings import CHAPTERS, FILM, PICTURES, SOUND, SUBTITLES, decoded, record, samples


@pytest.fixture
def previewed(tmp_path):
    def preview(name, options):
        source, copy, folder = record(tmp_path / name, options), tmp_path / "copy", tmp_path / "out"
        scrub(source, copy, identify(source))
        folder.mkdir()
        made = preview_media(copy, folder)
        assert set(folder.iterdir()) == {part.path for part in made.parts}
        return made

    return preview


def codings(preview):
    return [stream["codec_name"] for stream in probe(preview.parts[0].path)["streams"]]


def test_a_video_that_browsers_play_is_the_scrubbed_file_itself(previewed, tmp_path):
    preview = previewed("a.mp4", FILM)
    assert preview.parts[0].path.samefile(tmp_path / "copy")
    assert [part.media_type for part in preview.parts] == ["video/mp4", "image/webp", "image/webp"]
    assert preview.layout["seconds"] == pytest.approx(0.7, abs=0.03)


def test_a_video_in_the_wrong_container_keeps_its_pictures(previewed, tmp_path):
    preview = previewed("a.mkv", PICTURES)
    assert decoded(preview.parts[0].path) == decoded(tmp_path / "a.mkv")
    assert words(shown(preview).select_one(".media-bar span")) == "Length 0:01 · 64 × 48 · No sound"


def test_any_other_video_is_coded_again_within_bounds_and_without_tags(previewed):
    preview = previewed("a.avi", f"{FILM} -s 3841x101 -aspect 3841:101 -c:v mjpeg -c:a pcm_u8")
    data = preview.parts[0].path.read_bytes()
    assert codings(preview) == ["h264", "aac"]
    assert (preview.layout["video"]["width"], preview.layout["video"]["height"]) == (1920, 50)
    assert data.index(b"moov") < data.index(b"mdat")
    assert re.findall(rb"x264|Lav[cf]", data) == []


def test_high_dynamic_range_is_brought_down_for_ordinary_screens(previewed):
    preview = previewed("a.mp4", f"{PICTURES} -pix_fmt yuv420p10le -color_trc arib-std-b67")
    [video] = probe(preview.parts[0].path)["streams"]
    assert (video["pix_fmt"], video["color_transfer"]) == ("yuv420p", "bt709")


def test_a_video_taken_upright_has_an_upright_poster(previewed, tmp_path):
    record(tmp_path / "plain.mp4", PICTURES)
    preview = previewed("a.mp4", "-i plain.mp4 -c copy -metadata:s:v rotate=90")
    assert Image.open(preview.parts[preview.layout["video"]["poster"]].path).size == (48, 64)


@pytest.mark.parametrize(
    ("name", "media_type", "is_exact"),
    [("a.wav", "audio/wav", True), ("a.aiff", "audio/flac", True), ("a.opus", "audio/mp4", False)],
)
def test_sound_without_loss_stays_so(previewed, tmp_path, name, media_type, is_exact):
    player = previewed(name, SOUND).parts[0]
    assert player.media_type == media_type
    assert (samples(player.path) == samples(tmp_path / name)) is is_exact


def test_the_waveform_shows_the_true_level_and_the_silence(previewed):
    preview = previewed("a.wav", f"{SOUND},volume=4,pan=stereo|c0=c0|c1=-1*c0")
    shape = np.asarray(Image.open(preview.parts[preview.layout["waveform"]].path))[:, :, 3] > 0
    heights = shape.mean(axis=0)
    assert heights[:600].max() == pytest.approx(0.5, abs=0.01)
    assert shape.sum(axis=0)[1000:].max() == 1
    assert not preview.layout["silent"]


def test_a_silent_recording_says_so(previewed):
    bar = shown(previewed("a.wav", f"{SOUND},volume=0")).select_one(".media-bar span")
    assert words(bar) == "Length 0:01 · No sound"


def test_subtitles_and_chapters_reach_the_player(previewed, tmp_path):
    (tmp_path / "chapters.txt").write_text(CHAPTERS.replace("Opening", "<b>"))
    (tmp_path / "words.srt").write_text(SUBTITLES)
    preview = previewed("a.mkv", f"{FILM} -i words.srt -i chapters.txt -metadata:s:s language=fra")
    page = shown(preview)
    assert page.track["label"] == "Subtitles 1 (fra)"
    assert "Hello there" in preview.parts[int(page.track["src"].split("/")[-2])].path.read_text()
    assert [words(button) for button in page("button")] == ["0:00 <b>", "0:00 Finale é"]
    assert page.select("[id]") == []


def test_a_damaged_file_and_a_missing_ffmpeg_are_told_apart(tmp_path, monkeypatch):
    (tmp_path / "a.mp3").write_bytes(bytes(5000))
    with pytest.raises(DocumentError, match=r"^The recording is damaged and cannot be read\.$"):
        preview_media(tmp_path / "a.mp3", tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(FfmpegMissing, match="install ffmpeg"):
        preview_media(tmp_path / "a.mp3", tmp_path)
