"""The tells that can be in anyone's work."""

import re
from dataclasses import dataclass

from django.db import models

# Raise it with any change to what a scan finds, here or elsewhere in this package. Older scans
# then run again on the passages that are kept, and no file is prepared again.
PATTERNS_VERSION = 2


class Kind(models.TextChoices):
    MODEL = "model", "Names a model or vendor"
    ASSISTANT = "assistant", "Speaks as an AI"
    CITATION = "citation", "Citation mark"
    WORK_FOLDER = "work-folder", "Work folder"
    CONFIDENCE = "confidence", "Confidence line"
    SYSTEM = "system", "Names its system"
    AUTHOR = "author", "Names its author"
    FILE_NAME = "file-name", "Names its own file"


@dataclass(frozen=True)
class Pattern:
    kind: Kind
    cues: tuple[str, ...]
    """In lower case. Every match holds one, so text with none need not be searched."""
    expression: re.Pattern[str]
    is_weak: bool = False
    """Likely enough to be innocent that it flags nothing by itself."""


GAP = r"[\s*_]{1,8}"  # with Markdown's emphasis
START, END = r"(?<![A-Za-z0-9])", r"(?![A-Za-z0-9])"  # \b fails beside _ and Chinese


def pattern(kind: Kind, cues: str, expression: str, *, is_weak: bool = False) -> Pattern:
    """A space in `expression` stands for any gap between words. `cues` are parted by |."""
    compiled = re.compile(expression.replace(" ", GAP), re.IGNORECASE)
    return Pattern(kind, tuple(cues.split("|")), compiled, is_weak)


_VERSION = r"[-\s]?v?\d+(?:\.\d+)?[a-z]?"
_EDITION = r"(?:[-\s](?:opus|sonnet|haiku|pro|flash|ultra|mini|turbo|max|plus|code|AI))"
_EVERYDAY_NAMES = "Claude|Gemini|Grok|Llama|Mistral|Copilot|Kimi|Bard|Perplexity|Codex|Manus"
_EVERYDAY_CUES = _EVERYDAY_NAMES.lower()
_AN_AI = (
    r"(?:AI|A\.I\.|artificial intelligence|LLM|(?:AI |large )?language model)"
    r"(?: (?:language model|assistant|model|agent|system))?"
)
_MADE = "generated|created|prepared|written|drafted|produced|authored|made|compiled"
_MADE_BY = rf"(?:(?:{_MADE}) (?:by|with|using)|author(?=:)):?"
_CANNOT = "cannot|unable|(?:ca|do|wo)n['’]t"
_PATH = r"(?:[/\\][^\s\"'<>()\[\],;|]*)?"

PATTERNS = (
    pattern(
        Kind.MODEL,
        "gpt|openai|anthropic|deepseek|qwen|deepmind|zhipu|glm|moonshot|dall",
        # A byline is part of the match, so that it counts even in a task about that model.
        rf"{START}(?:(?:{_MADE_BY}|I am|I['’]m) )?"
        r"(?:Chat\s?GPT|GPT-?(?:\d(?:\.\d)?o?|oss)|OpenAI|Anthropic|DeepSeek|DeepMind"
        rf"|Qwen(?:{_VERSION})?|Zhipu|ChatGLM|GLM-\d(?:\.\d)?|Moonshot AI|DALL[-·]E){END}",
    ),
    # These are also people, animals and star signs, so they need a version or a byline.
    pattern(
        Kind.MODEL,
        _EVERYDAY_CUES,
        rf"{START}(?:(?:{_EVERYDAY_NAMES})(?:(?:{_VERSION})?{_EDITION}|-\d|\s\d\.\d)[\d.]*(?<!\.)"
        rf"|(?:{_MADE_BY}|I am|I['’]m) (?:{_EVERYDAY_NAMES})(?![^\S\n](?-i:[A-Z][a-z]))"
        rf"|(?:Google Gemini|(?:Microsoft|GitHub) Copilot|claude\.ai)){END}",
    ),
    pattern(
        Kind.MODEL,
        "claude|gemini|grok|copilot",
        rf"{START}(?-i:Claude|Gemini|Grok|Copilot){END}",
        is_weak=True,
    ),
    pattern(
        Kind.ASSISTANT,
        "ai|a.i.|artificial|llm|language",
        rf"{START}(?:(?:as|I am|I['’]m)(?: just| only)? an? (?:text-based )?{_AN_AI}"
        rf"(?=\s*[,.;:!)]| (?:I|and I|developed|created|trained|made|with no|without)\b|\s*$)"
        rf"|{_MADE_BY} (?:an? |the )?{_AN_AI}{END}(?!-))",
    ),
    # "I'm an AI and ML engineer" is a person, so what follows must go on with the sentence.
    pattern(
        Kind.ASSISTANT,
        "ai|a.i.|artificial|llm|language",
        rf"{START}(?:(?:I am|I['’]m)(?: just| only)? an? (?:text-based )?{_AN_AI}"
        rf"(?=\s*[—–]|\s-\s| (?:but|so|that|which|who|not|rather|built|designed|here|{_CANNOT}"
        r"|and (?:not|as|so|therefore|thus|can|could|do|am|have|lack|may|will))\b"
        rf"| and (?:{_CANNOT})\b|(?:(?<=assistant)|(?<=language\smodel))\s)"
        rf"|being an? {_AN_AI}(?=,? I\b))",
    ),
    # The files in which coding assistants keep their instructions.
    pattern(
        Kind.MODEL,
        ".md|rules|ignore",
        rf"{START}(?<![_-])(?:(?:claude(?:\.local)?|(?-i:GEMINI|AGENTS?|CODEX)|copilot-instructions)"
        rf"\.md|\.(?:cursor|windsurf|cline|roo)(?:rules|ignore)){END}",
    ),
    pattern(
        Kind.ASSISTANT,
        "training|knowledge",
        rf"{START}my (?:(?:last )?(?:training|knowledge) (?:data|cut-?off|update)){END}",
    ),
    pattern(
        Kind.ASSISTANT,
        "have|cannot|can't|can’t|unable",
        rf"{START}I (?:(?:do not|don['’]t) have (?:the ability to browse|(?:real-time|live|internet"
        r"|web|browsing) (?:access|capabilit\w+)|access to (?:the internet|real-time|the web))"
        r"|(?:cannot|can['’]t|am unable to) (?:browse|access the (?:live )?(?:internet|web)))",
    ),
    pattern(Kind.ASSISTANT, "generated", rf"{START}AI[-\s]generated{END}", is_weak=True),
    pattern(
        Kind.CITATION,
        "oaicit|oai_cit|contentreference|†|turn|\ue200|[cite|start_span|attributableindex",
        r"(?::?contentReference\[)?oai_?cit(?:e|ation)(?::\d+\]?)?|contentReference\["
        r"|【[^】†]{0,40}†[^】]{0,80}】|\ue200\w{0,12}\ue202[^\ue201]{0,200}\ue201"
        r"|(?:cite)?turn\d+(?:search|view|news|file|image|fetch)\d+"
        r"|\[cite(?:_start|:\s?[\d,\s]+)\]|\[span_\d+\]\(start_span\)|attributableIndex",
    ),
    pattern(
        Kind.WORK_FOLDER,
        "sandbox:|/mnt/|/home/|/tmp/|/workspace|/root/|/sandbox|/outputs/|computer://",
        r"(?:sandbox:(?=/)|computer:/(?=/)|(?:(?<=file://)|(?<![\w./~-]))"
        r"(?:/mnt/(?:data|user-data|outputs?)|/home/(?:oai|sandbox|user|claude|ubuntu|agent)"
        rf"|/(?:tmp|workspace|root|sandbox|outputs)(?=/\w)){END}){_PATH}",
    ),
    # A person's folder, as in a link to another workbook.
    pattern(
        Kind.WORK_FOLDER,
        "users",
        r"(?:[A-Z]:[/\\]{1,2}|(?<=file://)/|(?<![\w./~-])/)(?-i:Users)[/\\]{1,2}"
        r"(?!Public|Shared|[{<%:$])[^\s/\\]{1,40}(?:\s[^\s/\\]{1,40})?(?=[/\\])",
    ),
    pattern(
        Kind.ASSISTANT,
        "sandbox|iteration|interpreter|python|openpyxl|reportlab",
        rf"{START}(?:(?:E2B|execution) sandbox|(?<!regulatory\s)sandbox environment"
        rf"|code interpreter|artifacts? at iteration limit"
        rf"|{_MADE_BY} (?:python-(?:docx|pptx)|openpyxl|reportlab)){END}",
    ),
    pattern(Kind.CONFIDENCE, "confidence", r"CONFIDENCE[\s*:]{0,4}\[\s*[\d.]+\s*%?\s*\]"),
)
