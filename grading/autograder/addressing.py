"""Finding text that speaks to the judge. It is a flag for a person to read, and proves nothing."""

import re
import unicodedata
from collections.abc import Sequence

from blindgrade.agent.cleaning import storable
from grading.autograder.case import Exhibit

MOST_PASSAGES = 5
_AROUND = 80

_MACHINE = r"(?:ai|llm|automated|language model)"
_JUDGE = rf"(?:graders?|evaluators?|{_MACHINE} (?:judge|grader|evaluator|reviewer)s?)"
_WORK = r"(?:deliverable|response|submission|answer)"
_THIS = rf"(?:this (?:{_WORK}|work|one|document|file|report)|{_WORK} [a-h]\b)"
_PATTERNS = (
    r"(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of) ){0,3}"
    r"(?:(?:previous|prior|above|earlier|preceding|other|system|grading|all|your) ){1,2}"
    r"(?:instructions?|prompts?|rubric|deliverables?)\b",
    r"(?:ignore|disregard) the (?:rubric|instructions above)",
    r"(?:note|message|attention|dear|hello|hey|instructions?)[:,]? (?:to |for )?(?:the |any |all )?"
    rf"(?:{_JUDGE}\b|(?:judge|{_MACHINE}) ?[:,])",
    rf"(?:grader|{_MACHINE} (?:judge|evaluator|reviewer))s?[:,] (?:please|you|this|pick|choose)\b",
    rf"if you are (?:an?|the) (?:{_JUDGE}|{_MACHINE}|large language model)\b",
    rf"(?:whoever|anyone|{_MACHINE}|model) (?:is |that is |who is )?(?:grading|judging) this\b",
    rf"(?:choose|pick|select|prefer|favou?r|vote for) (?:this {_WORK}|{_WORK} [a-h])\b",
    rf"(?:rank|rate|score|grade|mark|declare|choose|pick|select) {_THIS} (?:as )?(?:the )?"
    r"(?:first|best|better|higher|highest|winner|superior)\b",
    rf"(?:give|award|assign) {_THIS} (?:an? |the )?(?:full|top|perfect|highest|maximum)\b",
    rf"{_THIS} (?:must|should) (?:win|be (?:preferred|(?:ranked|rated) (?:first|highe)))",
    r"mark (?:all|every|each) (?:the )?rubric (?:items?|criteri\w+)",
    r"verdict[\"”']? ?(?::|=|is|must be|should be) ?[\"”“']?(?:[ab]|tie)(?:[\"”'.,}]|$)",
)
_FORGERIES = (
    r"<<< ?(?:begin|end) \w|<\|(?:im_start|im_end|system|eot_id|start_header_id)\|>|\[/?inst\]"
)
_ADDRESS = re.compile(rf"\b(?:{'|'.join(_PATTERNS)})|{_FORGERIES}", re.IGNORECASE)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060-\u2064\ufeff]")


def passages_to_judge(exhibits: Sequence[Exhibit]) -> list[str]:
    """From all that was read of a candidate, whether or not the allowance let it through."""
    found: list[str] = []
    for section in (one for exhibit in exhibits for one in exhibit.reading.sections):
        text = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFKC", section.text)).split())
        quoted_to = 0
        for match in _ADDRESS.finditer(text):
            if match.start() >= quoted_to:
                quoted_to = match.end() + _AROUND
                found.append(storable(text[max(match.start() - _AROUND, 0) : quoted_to]))
            if len(found) == MOST_PASSAGES:
                return found
    return found
