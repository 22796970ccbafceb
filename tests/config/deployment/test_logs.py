import json
import logging

import pytest

from config import logs


def failure(message):
    error = ValueError(message)
    fields = {"name": "jobs", "levelname": "ERROR", "msg": "Failed: %s", "args": (message,)}
    return logging.makeLogRecord(fields | {"created": 0, "exc_info": (ValueError, error, None)})


@pytest.mark.parametrize("formatter", logs.FORMATTERS.values())
@pytest.mark.parametrize(
    ("said", "logged"),
    [
        ('the key planted"key-é', "the key [hidden]"),
        ("password planted/password", "password [hidden]"),
        ("redis://:pl@nted@redis:6379/0", "redis://:[hidden]@redis:6379/0"),
        ("Error: /invite/planted-0123456789_abcdefghijklm/", "Error: /invite/[hidden]/"),
        ("Bearer planted0123456789.abc", "Bearer [hidden]"),
        ("Error: /grade/planted-0123456789_abcde/A/0/", "Error: /grade/[hidden]/A/0/"),
        ("/studies/as-grader/planted0:1a2b3c:4d5e6f/", "/studies/as-grader/[hidden]/"),
        ("/grade/next/", "/grade/next/"),
        ("https://a/b?X-Amz-Signature=planted&c=d", "https://a/b?X-Amz-Signature=[hidden]&c=d"),
        ("postgres://db/name?password=planted", "postgres://db/name?password=[hidden]"),
        ("DETAIL:  Key (token)=(planted) exists", "DETAIL:  Key (token)=[hidden] exists"),
        ("DETAIL:  Failing row contains (1, planted).", "Failing row contains [hidden]."),
        ("bg_planted0123456789abc", "bg_[hidden]"),
        ("none at http://127.0.0.1:8000/a@b", "none at http://127.0.0.1:8000/a@b"),
    ],
)
def test_secrets_are_hidden_in_messages_and_tracebacks(monkeypatch, formatter, said, logged):
    monkeypatch.setenv("OPENAI_API_KEY", 'planted"key-é')
    monkeypatch.setenv("LOCAL_KEY", "none")
    monkeypatch.setenv("DATABASE_URL", "postgres://user:planted%2Fpassword@db/name")
    line = formatter().format(failure(said))
    assert (line.count(logged), "nted" in line) == (2, False)


def test_a_json_entry_is_one_line():
    (line,) = logs.Json().format(failure("two\nlines")).splitlines()
    assert json.loads(line) == {
        "time": "1970-01-01T00:00:00.000+00:00",
        "level": "ERROR",
        "logger": "jobs",
        "message": "Failed: two\nlines",
        "traceback": "ValueError: two\nlines",
    }
