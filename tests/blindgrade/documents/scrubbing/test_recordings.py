import base64
import io
import random
import re
import shutil
import struct
import subprocess

import pytest

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.ffmpeg import FfmpegMissing, find_ffmpeg, probe
from blindgrade.documents.formats import identify
from blindgrade.documents.scrubbing import scrub
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings import scrub_recording
from blindgrade.documents.scrubbing.recordings.encoder_marks import blank_encoder_marks
from blindgrade.documents.scrubbing.recordings.source import BLOCK_BYTES
from tests.marked_files import MARKER, marked_jpg
from tests.real_data import DATA
from tests.recordings import CHAPTERS, FILM, PICTURES, SOUND, SUBTITLES, decoded, record

KINDS = {
    "a.mp3": SOUND,
    "stereo.mp3": f"{SOUND} -ac 2 -ar 22050 -q:a 4",
    "a.aac": f"{SOUND} -write_apetag 1",
    "a.m4a": SOUND,
    "a.wav": f"{SOUND} -write_bext 1 -metadata originator={MARKER} -rf64 always",
    "a.aiff": f"{SOUND} -write_id3v2 1",
    "a.flac": SOUND,
    "a.ogg": SOUND,
    "a.opus": SOUND,
    "a.wma": SOUND,
    "a.mp4": f"{FILM} -timecode 10:00:00:00 -movflags use_metadata_tags",
    "opencv.mp4": f"{PICTURES} -c:v mpeg4",
    "a.mov": f"{FILM} -c:v libx265 -x265-params log-level=0 -c:a pcm_s16le",
    "a.avi": f"{FILM} -c:v mjpeg -c:a pcm_s16le",
    "a.webm": f"{FILM} -c:v libvpx -c:a libopus",
    "a.mkv": f"{FILM} -c:a libvorbis",
    "a.wmv": FILM,
}
TOOLS = re.compile(rb"Lav[cf]\d|x26[45]|LAME\d|Xiph|libopus|FFMP|Handler|2024-05")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    return lambda name: path if (path := folder / name).exists() else record(path, KINDS[name])


def recorded(source, tmp_path):
    return scrub(source, tmp_path / "copy", identify(source))


def nesting():
    return Nesting(lambda data, *_: data)


@pytest.mark.parametrize("name", KINDS)
def test_a_recording_loses_its_tags_and_decodes_to_the_same_frames(made, scrubbed, name):
    assert MARKER.encode() in made(name).read_bytes().replace(b"\0", b"")
    copy = scrubbed(made(name))
    assert decoded(copy) == decoded(made(name))
    assert TOOLS.findall(copy.read_bytes().replace(b"\0", b"")) == []


def test_exiftool_finds_no_name_or_date(made, tmp_path):
    for name in KINDS:
        scrub(made(name), tmp_path / name, identify(made(name)))
    command = ["exiftool", "-a", "-u", "-s", "--System:all", *(tmp_path / name for name in KINDS)]
    listing = subprocess.run(command, capture_output=True).stdout
    assert listing.count(b"MIMEType") >= len(KINDS) - 1
    assert re.findall(rb"Quill|2024:05|Lav[cf]\d|Warning.*", listing) == []


@pytest.mark.parametrize("name", ["a.mp3", "a.flac", "a.opus", "a.wma", "a.mp4", "a.mkv"])
def test_the_same_work_by_two_authors_gives_the_same_bytes(made, scrubbed, tmp_path, name):
    other = record(tmp_path / name, KINDS[name], marker="Bo")
    assert scrubbed(other).read_bytes() == scrubbed(made(name)).read_bytes()


def test_the_record_says_what_was_found_and_then_that_nothing_was(made, tmp_path):
    removed = {(entry.what, entry.value) for entry in recorded(made("a.mp4"), tmp_path).removed}
    assert {("artist", MARKER), ("Creation time", "2024-05-06 07:08:09")} <= removed
    assert "Timecode track" in dict(removed)
    assert any(value.startswith("x264 - core") for _, value in removed)
    for name in KINDS:
        scrub(made(name), tmp_path / name, identify(made(name)))
        assert recorded(tmp_path / name, tmp_path).removed == (), name


@pytest.mark.parametrize("name", ["film.mp4", "film.mkv"])
def test_subtitles_chapters_and_colour_stay(tmp_path, scrubbed, name):
    (tmp_path / "chapters.txt").write_text(CHAPTERS)
    (tmp_path / "words.srt").write_text(SUBTITLES)
    coding = "mov_text" if name.endswith("mp4") else "srt"
    options = f"{PICTURES} -i words.srt -i chapters.txt -c:s {coding} -metadata:s:s language=fra"
    copy = scrubbed(record(tmp_path / name, f"{options} -color_primaries bt2020"))
    report = probe(copy)
    assert [chapter["tags"]["title"] for chapter in report["chapters"]] == ["Opening", "Finale é"]
    assert report["streams"][0]["color_primaries"] == "bt2020"
    assert report["streams"][1]["tags"]["language"] == "fra"
    assert b"Hello there" in copy.read_bytes()


def test_a_phones_video_stays_upright_and_loses_its_place_and_its_data_track(tmp_path, scrubbed):
    (tmp_path / "route.srt").write_text(SUBTITLES.replace("Hello there", f"GPS {MARKER}"))
    record(tmp_path / "plain.mp4", PICTURES)
    options = "-i plain.mp4 -i route.srt -c:v copy -c:s mov_text -metadata:s:v rotate=90"
    source = record(tmp_path / "phone.mp4", f"{options} -metadata location=+48.8577+002.2950/")
    credentials = bytes.fromhex("d8fec3d61b0e483c92975828877ec481") + MARKER.encode()
    data = source.read_bytes().replace(b"sbtl", b"meta")
    source.write_bytes(data + struct.pack(">I4s", 8 + len(credentials), b"uuid") + credentials)
    copy = scrubbed(source)
    [video] = probe(copy)["streams"]
    assert abs(video["side_data_list"][0]["rotation"]) == 90
    assert decoded(copy) == decoded(source)
    assert {"Place", "Track of data", "C2PA"} <= {
        e.what for e in recorded(source, tmp_path).removed
    }


def test_a_recording_in_fragments_becomes_one(tmp_path, scrubbed):
    options = f"{PICTURES} -g 3 -bf 0 -movflags frag_keyframe+empty_moov"
    source = record(tmp_path / "live.mp4", options)
    copy = scrubbed(source)
    assert b"moof" not in copy.read_bytes()
    assert decoded(copy) == decoded(source)


@pytest.mark.parametrize("name", ["a.mp3", "a.m4a", "a.flac", "a.mka", "a.opus"])
def test_a_cover_stays_without_its_own_metadata(tmp_path, scrubbed, name):
    cover = marked_jpg(tmp_path / "cover.jpg", text="The work", marker=MARKER).read_bytes()
    options = "-i cover.jpg -map 0 -map 1 -c:v copy -disposition:v attached_pic"
    if name == "a.mka":
        options = "-attach cover.jpg -metadata:s:t mimetype=image/jpeg"
    if name == "a.opus":
        fields = (3, 10, b"image/jpeg", len(MARKER), MARKER.encode(), len(cover))
        block = struct.pack(f">II10sI{len(MARKER)}s16xI", *fields) + cover
        options = f"-metadata METADATA_BLOCK_PICTURE={base64.b64encode(block).decode()}"
    copy = scrubbed(record(tmp_path / name, f"{SOUND} {options}"))
    extract = ["ffmpeg", "-v", "error", "-i", copy, "-map", "0:v", "-c", "copy", "-f", "mjpeg", "-"]
    picture = subprocess.run(extract, capture_output=True, check=True).stdout
    assert picture == scrubbed(tmp_path / "cover.jpg").read_bytes()


def test_a_podcasts_chapters_stay(tmp_path, scrubbed):
    (tmp_path / "chapters.txt").write_text(CHAPTERS)
    copy = scrubbed(record(tmp_path / "talk.mp3", f"{SOUND} -i chapters.txt"))
    chapters = [(entry["start"], entry["tags"]["title"]) for entry in probe(copy)["chapters"]]
    assert chapters == [(0, "Opening"), (300, "Finale é")]


def test_mp3s_joined_end_to_end_lose_the_tags_between_them(made, tmp_path, scrubbed):
    old_tag = f"TAG{MARKER}".encode().ljust(128, b"\0")
    (tmp_path / "joined.mp3").write_bytes((made("stereo.mp3").read_bytes() + old_tag) * 2)
    joined = scrubbed(tmp_path / "joined.mp3").read_bytes()
    assert TOOLS.findall(joined) == []
    assert len(joined) == 2 * scrubbed(made("stereo.mp3")).stat().st_size


def test_a_wav_written_to_a_pipe_gets_its_true_length(tmp_path, scrubbed):
    source = record(tmp_path / "piped.wav", f"{SOUND} -seekable 0")
    whole = scrubbed(record(tmp_path / "whole.wav", SOUND)).read_bytes()
    assert b"data\xff\xff\xff\xff" in source.read_bytes()
    assert scrubbed(source).read_bytes() == whole


@pytest.mark.parametrize("offset", [-9, -1, 0])
def test_an_encoders_mark_is_found_between_two_blocks(offset):
    before = bytes(BLOCK_BYTES + offset)
    file = io.BytesIO(before + b"Lavc59.37.100\0")
    blank_encoder_marks(file, nesting())
    assert file.getvalue() == before + b" " * 13 + b"\0"


def test_a_version_that_decoders_read_is_left_and_reported():
    start = bytes.fromhex("dc45e9bde6d948b7962cd820d923eeef") + b"x264 - core 148"
    file, noted = io.BytesIO(start + b" r2643\0\0\0\1\xb2XviD0064"), nesting()
    blank_encoder_marks(file, noted)
    assert file.getvalue() == start + b"      \0\0\0\1\xb2XviD0064"
    assert [entry.value for entry in noted.record().left] == ["x264 - core 148", "XviD0064"]


@pytest.mark.parametrize("name", [name for name in KINDS if name != "a.aac"])
def test_a_recording_that_is_cut_short_is_refused(made, tmp_path, refusal, name):
    whole = made(name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 4 // 5])
    assert refusal(tmp_path / name).startswith("The file is cut short")


def test_an_mp4_that_is_only_its_first_box_is_refused(tmp_path, refusal):
    (tmp_path / "a.mp4").write_bytes(b"\0\0\0\x18ftypmp42\0\0\0\0mp42isomavc1")
    assert refusal(tmp_path / "a.mp4").startswith("The file is cut short")


@pytest.mark.parametrize("name", KINDS)
def test_random_damage_gives_a_copy_or_a_note_and_nothing_else(made, name):
    whole, chance = made(name).read_bytes(), random.Random(7)
    for _ in range(30):
        damaged, noted = bytearray(whole), nesting()
        for _ in range(4):
            damaged[chance.randrange(-600, 600)] = chance.randrange(256)
        copy = scrub_recording(bytes(damaged), made(name).suffix, noted)
        assert len(copy) <= len(whole) + 64


def test_a_damaged_recording_in_a_document_stays_and_is_reported(made):
    data, noted = made("a.wav").read_bytes()[:-100], nesting()
    assert scrub_recording(data, ".wav", noted) == data
    assert [entry.what for entry in noted.record().left] == [
        "Tags of a recording that cannot be read"
    ]


def test_ffmpeg_does_not_follow_a_playlist(made, tmp_path):
    shutil.copy(made("a.wav"), tmp_path)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.wav\n")
    with pytest.raises(DocumentError, match="damaged"):
        probe(tmp_path / "list.mp4")


def test_only_a_recording_in_fragments_needs_ffmpeg(made, tmp_path, monkeypatch, scrubbed, refusal):
    films = [made("a.mp4"), made("a.mkv")]
    live = record(tmp_path / "live.mp4", f"{SOUND} -movflags frag_keyframe+empty_moov")
    monkeypatch.setenv("PATH", str(tmp_path))
    for film in films:
        scrubbed(film)
    assert re.search("Install it with: .* install ffmpeg$", refusal(live, FfmpegMissing))
    with pytest.raises(FfmpegMissing):
        find_ffmpeg()


def test_a_matroska_file_can_still_be_sought_in(tmp_path, scrubbed):
    source = record(tmp_path / "a.mkv", f"{PICTURES} -g 2 -cluster_time_limit 100")
    seek = ["-read_intervals", "0.45%+#1", "-show_entries", "packet=pts", "-of", "csv"]
    done = subprocess.run(
        ["ffprobe", "-v", "warning", *seek, scrubbed(source)], capture_output=True
    )
    assert (done.stdout.split(), done.stderr) == ([b"packet,400"], b"")


@pytest.mark.real_data
@pytest.mark.parametrize(
    "name",
    [
        "gdpval/media/output.mp4",
        "gdpval/media/TAVARUA_TEST.wav",
        "office-files/tika_testMP3id3v24.mp3",
        "office-files/tika_testMP4.m4a",
    ],
)
def test_real_recordings_play_the_same(scrubbed, name):
    copy = scrubbed(DATA / name)
    assert decoded(copy) == decoded(DATA / name)
    assert re.findall(rb"Test |iTunes 1|Lav[cf]|LAME\d", copy.read_bytes()) == []
