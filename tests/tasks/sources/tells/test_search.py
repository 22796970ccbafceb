import pytest

from blindgrade.documents import ScrubRecord
from blindgrade.documents.scrubbing.record import Entry
from tasks.sources.tells import own_names
from tasks.sources.tells.patterns import PATTERNS
from tasks.sources.tells.search import find_hits


def found(*texts, patterns=PATTERNS):
    passages = [(f"line {number}", text) for number, text in enumerate(texts, start=1)]
    hits = find_hits(passages, list(patterns))
    return [(hit.kind, hit.match) for hit in hits if not hit.is_weak]


@pytest.mark.parametrize(
    ("text", "kind", "match"),
    [
        ("Drafted with ChatGPT.", "model", "Drafted with ChatGPT"),
        ("由ChatGPT生成", "model", "ChatGPT"),
        ("Chat\u200bGPT", "model", "ChatGPT"),
        ("by GPT‑4o today", "model", "GPT-4o"),
        ("Written by\nGemini 3.1 Pro Preview", "model", "Written by Gemini"),
        ("Model: Claude Sonnet", "model", "Claude Sonnet"),
        ("Author: Claude", "model", "Author: Claude"),
        ("As an AI, I cannot sign.", "assistant", "As an AI"),
        ("as an **AI** language model I", "assistant", "as an **AI** language model"),
        ("Prepared by: AI Assistant", "assistant", "Prepared by: AI Assistant"),
        ("I’m an AI and cannot sign.", "assistant", "I’m an AI"),
        ("I am an AI, not a lawyer", "assistant", "I am an AI"),
        ("I'm an AI and don't sign", "assistant", "I'm an AI"),
        ("I am an AI assistant helping you", "assistant", "I am an AI assistant"),
        ("Being an AI, I guess", "assistant", "Being an AI"),
        ("app/CLAUDE.md", "model", "CLAUDE.md"),
        ("AGENTS.md", "model", "AGENTS.md"),
        ("app/GEMINI.md", "model", "GEMINI.md"),
        ("app/.cursorrules", "model", ".cursorrules"),
        ("since my knowledge cutoff", "assistant", "my knowledge cutoff"),
        ("The sandbox environment failed", "assistant", "sandbox environment"),
        ("rose :contentReference[oaicite:3]{index=3}", "citation", ":contentReference[oaicite:3]"),
        ("rose【4:0†source】.", "citation", "【4:0†source】"),
        ("rose citeturn0search12", "citation", "citeturn0search12"),
        ("rose [cite: 1, 2]", "citation", "[cite: 1, 2]"),
        ("[Get](sandbox:/mnt/data/a.xlsx)", "work-folder", "sandbox:/mnt/data/a.xlsx"),
        ("file:///mnt/data/a.png", "work-folder", "/mnt/data/a.png"),
        ("in /home/oai/share", "work-folder", "/home/oai/share"),
        (r"='C:\Users\jo bloggs\[a.xlsx]S'!A1", "work-folder", r"C:\Users\jo bloggs"),
        ("CONFIDENCE[85]", "confidence", "CONFIDENCE[85]"),
        ("CON\ufb01DENCE[85]", "confidence", "CONfiDENCE[85]"),
    ],
)
def test_a_tell_is_found(text, kind, match):
    assert found(text) == [(kind, match)]


@pytest.mark.parametrize(
    "text",
    [
        "Claude Martin signed, as did Gemini Holdings.",
        "Prepared by Claude Martin",
        "She works as an AI engineer, such as an AI-powered firm needs.",
        "I'm an AI and ML engineer. I am an AI researcher.",
        "docs/agents.md and TRAVEL_AGENTS.md",
        "He served as an aide and as an airline pilot.",
        "A philanthropic and misanthropic man.",
        "A regulatory sandbox: see https://example.org/home/user/tmp/a",
        "GET /users/12/orders",
        "Confidence [high] in a GLM of SGPT 40.",
        "【注意】 Return 5 items.",
    ],
)
def test_ordinary_words_flag_nothing(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("texts", "match"),
    [
        (["Note that as an", "AI, I cannot"], "as an AI"),
        (["from Anthro-\npic for"], "Anthro- pic"),
        (["see /mnt/da\nta"], "/mnt/da ta"),
        (["filler " * 3000 + "as an", "AI, I cannot"], "as an AI"),
        (["filler " * 3000 + "OpenAI", "and more"], "OpenAI"),
    ],
)
def test_a_tell_that_is_split_is_found_once(texts, match):
    assert [words for _, words in found(*texts)] == [match]


def test_a_hit_has_its_place_and_whole_words_around_it():
    text = f"{'before ' * 30}OpenAI{' after' * 30}"
    (hit,) = find_hits([("one", "Nothing."), ("two", text)], PATTERNS)
    assert (hit.place, hit.before, hit.after) == ("two", "…" + "before " * 11, " after" * 13 + "…")


@pytest.mark.parametrize(
    ("system", "text", "matches"),
    [
        ("orion-2.5", "By Orion 2.5 and Orion 3", ["Orion 2.5"]),
        ("acme/orion", "Orion wrote this", ["Orion"]),
        ("model 2", "Model 2 fits best", []),
    ],
)
def test_a_systems_name_is_a_tell_unless_anyone_might_use_it(system, text, matches):
    patterns = own_names.system_patterns(system)
    assert [words for _, words in found(text, patterns=patterns)] == matches


def test_an_author_is_known_from_the_origin_and_from_what_was_scrubbed():
    removed = [
        Entry("", "Last modified by", "Person, Example (Finance)"),
        Entry("", "Author", "Finance Team"),
        Entry("", "Title", "Yearly Budget"),
    ]
    patterns = own_names.author_patterns(
        email="some.one@example.org", records=[ScrubRecord(tuple(removed))]
    )
    text = "Yearly Budget, by Example Person, Finance Team. Ask Some One: some.one@example.org"
    assert [words for _, words in found(text, patterns=patterns)] == [
        "Example Person",
        "Some One",
        "some.one@example.org",
    ]


@pytest.mark.parametrize(
    ("author", "written", "is_found"),
    [
        ("Dana M. Whitfield", "Dana Whitfield", True),
        ("Dana M. Whitfield", "Whitfield, Dana", True),
        ("Dana M. Whitfield", "Dana Marie Whitfield", True),
        ("Dana Marie Whitfield", "Dana M. Whitfield", True),
        ("Whitfield, Dana M.", "Dana Whitfield", True),
        ("Dana Whitfield", "DANA M WHITFIELD", True),
        ("Dana Whitfield", "D. M. Whitfield", True),
        ("Dr. Dana Whitfield, CPA", "Dana Whitfield", True),
        ("José García", "Jose Garcia", True),
        ("Jose Garcia", "JOSÉ GARCÍA", True),
        ("Jörg Müller", "Joerg Mueller", True),
        ("Иван Петров", "Петров Иван", True),
        ("Dana Whitfield", "Dana and Whitfield", False),
        ("Dana Whitfield", "Dale Whitfield", False),
        ("Dana Whitfield", "R. Whitfield", False),
        ("Ann Lee", "Joann Lee", False),
    ],
)
def test_an_author_is_found_however_the_name_is_written(author, written, is_found):
    for entry in (
        Entry("", "Author", author),
        Entry("", "Custom property", f"Prepared By: {author}"),
    ):
        patterns = own_names.author_patterns(email="", records=[ScrubRecord((entry,))])
        hits = found(f"Prepared by {written} today", patterns=patterns)
        assert hits == ([("author", written)] if is_found else [])


def test_a_files_name_is_a_mention_only_with_its_extension():
    patterns = own_names.file_name_patterns(["out/Q3_Sales.xlsx", "README.md"])
    texts = ["README.md", "Q3 Sales", "Q3_Sales", "Old_Q3_Sales.xlsx", "See q3 sales.XLSX."]
    assert found(*texts, patterns=patterns) == [("file-name", "q3 sales.XLSX")]
