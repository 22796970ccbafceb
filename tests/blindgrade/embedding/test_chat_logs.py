import gzip
import json

import pytest

from blindgrade.embedding import chat_logs
from blindgrade.embedding.chat_logs import read_log, survey_log
from blindgrade.embedding.chat_shapes import MOST_CHARACTERS, NotAChat, request_in, seems_english
from blindgrade.errors import Refusal

TURNS = [("system", "Be brief."), ("user", "One."), ("assistant", "No."), ("user", "Two.")]
MESSAGES = [{"role": role, "content": text} for role, text in TURNS]
PARTS = [{"type": "text", "text": "One."}, {"type": "image_url", "image_url": {}}, "Two."]
LOG = '{"text": "Café menu"}\n\n{"text": "A memo"}\n'


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "log"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    "record",
    [
        {"messages": MESSAGES},
        {"conversation": MESSAGES, "text": "A title"},
        {"Conversation": json.dumps(MESSAGES)},
        {"conversations": [{"from": r.replace("user", "human"), "value": t} for r, t in TURNS]},
        {"messages": [{"role": "user", "content": PARTS}, {"role": "tool", "content": "No."}]},
        {"messages": None, "text": " One.\nTwo. "},
        {"prompt": "One.\nTwo.", "text": "No."},
        {"messages": json.dumps(MESSAGES, indent=1)},
        {"text": json.dumps(MESSAGES, indent=1)},
        {"messages": json.dumps({"role": "user", "content": "One.\nTwo."})},
    ],
)
def test_each_shape_gives_the_users_turns_and_nobody_elses(record):
    assert request_in(record).text == "One.\nTwo."


@pytest.mark.parametrize(
    ("record", "fault"),
    [
        ({"messages": repr(MESSAGES)}, "not JSON"),
        ({"text": repr(MESSAGES)}, "not JSON"),
        ({"conversation": "One. No."}, "not JSON"),
        ({"messages": json.dumps(MESSAGES[2])}, "no text from the user"),
        ({"prompt": "", "text": "No."}, "no text from the user"),
        ({"text": "### Human: One.### Assistant: No."}, "a transcript"),
        ({"text": "Human: One.\n\nAssistant: No."}, "a transcript"),
        ({"prompt": "USER: One. ASSISTANT: No."}, "a transcript"),
        ({"text": "[INST] One. [/INST] No."}, "a transcript"),
        ({"text": "<|im_start|>user One."}, "a transcript"),
    ],
)
def test_a_reply_never_passes_for_the_users_words(record, fault):
    with pytest.raises(NotAChat, match=fault):
        request_in(record)


@pytest.mark.parametrize("text", ['[{"id": 1}]', "Fix my printer.\nSystem: Windows 11"])
def test_what_only_looks_like_messages_is_a_request(text):
    assert request_in({"prompt": text}).text == text


def test_the_survey_counts_fields_and_chats_that_open_alike(saved):
    first = {"role": "user", "content": "Turn these notes into a memo for the board."}
    records = [{"messages": [first]}, {"messages": [first, *MESSAGES]}, *[{"text": "Hello"}] * 3]
    survey = survey_log(saved("\n".join(map(json.dumps, records))))

    assert (survey.repeats, survey.fields) == (1, {"messages": 2, "text": 3})


def test_another_field_can_be_named_and_a_long_chat_is_cut():
    assert (
        request_in({"text": "no", "Body": "x" * 10**5}, field="body").text == "x" * MOST_CHARACTERS
    )


@pytest.mark.parametrize(
    "content",
    [
        LOG.encode(),
        LOG.encode("utf-8-sig"),
        LOG.replace("\n", "\r\n").encode("utf-16"),
        gzip.compress(LOG.encode()),
        gzip.compress(LOG[:25].encode()) + gzip.compress(LOG[25:].encode()),
    ],
)
def test_a_log_reads_the_same_however_it_was_saved(saved, content):
    chats = [(chat.line, chat.text) for chat in read_log(saved(content))]
    assert chats == [(1, "Café menu"), (3, "A memo")]


def test_bad_lines_are_named_and_counted_and_never_quoted(saved, monkeypatch):
    monkeypatch.setattr(chat_logs, "LONGEST_LINE", 100)
    monkeypatch.setattr(chat_logs, "MOST_NAMED", 6)
    bad = [
        '{"text": "SECRET',
        '["SECRET"]',
        '{"SECRET": 1}',
        '{"messages": [{"role": "assistant", "content": "SECRET"}]}',
        '{"text": {"a": "SECRET"}}',
        json.dumps({"text": "SECRET" * 60}),
        "SECRET",
    ]
    survey = survey_log(saved("\n".join(bad + ['{"text": "Fine."}'] * 7)))

    assert (survey.chats, survey.bad_lines) == (7, 7)
    assert survey.faults == [
        "Line 1 is not valid JSON.",
        "Line 2 is not one JSON object.",
        "Line 3 has no field that holds a chat.",
        "Line 4 has no text from the user.",
        "Line 5 holds neither text nor a list of messages.",
        "Line 6 is longer than 100 characters.",
        "And 1 more line.",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n", "is empty"),
        (json.dumps([{"messages": MESSAGES}] * 2, indent=2), "one chat on each line"),
        (gzip.compress(LOG.encode())[:-9], "damaged or unfinished gzip"),
        (b"PAR1....", "is Parquet"),
        (LOG * 40, "over 100 lines"),
    ],
)
def test_what_is_no_log_is_refused_with_its_cause(saved, monkeypatch, content, cause):
    monkeypatch.setattr(chat_logs, "MOST_LINES", 100)
    with pytest.raises(Refusal, match=cause):
        survey_log(saved(content))


def test_a_chats_language_goes_by_its_label_and_then_by_its_script():
    assert seems_english({}, "A café’s menu")
    assert not seems_english({}, "请写一封 mail 给客户")
    assert not seems_english({"language": "German"}, "Guten Tag")
