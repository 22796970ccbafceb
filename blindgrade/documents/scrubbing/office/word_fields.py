"""Text that Word fills in from the file's properties.

With the properties gone, Word would blank a title or print an error. So such text is frozen as it
reads, unless it names the author or the file.
"""

import re
from dataclasses import dataclass, field

from blindgrade.documents.scrubbing.field_codes import (
    FIELD_CODE,
    FIELD_RESULT,
    must_be_frozen,
    property_stand_in,
    stand_in_for,
)
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.safe_xml import Element, detach, find_all, local_name, qualified


@dataclass
class _Field:
    markup: list[Element]
    instruction: str = ""
    result: list[Element] = field(default_factory=list)
    in_result: bool = False


def freeze_fields(root: Element, nesting: Nesting) -> None:
    for simple in find_all(root, "fldSimple"):
        if _neutralize(simple.get(qualified(simple, "instr"), ""), find_all(simple, "t"), nesting):
            for child in list(simple):
                if local_name(child) != "fldData":
                    simple.addprevious(child)
            detach(simple)
    for found in _complex_fields(root):
        if _neutralize(found.instruction, found.result, nesting):
            for element in found.markup:
                detach(element)


def freeze_bound_controls(root: Element, nesting: Nesting) -> None:
    for binding in find_all(root, "dataBinding"):
        paths = " ".join(value for key, value in binding.items() if local_name(key) == "xpath")
        control = next(binding.iterancestors("{*}sdt"), None)
        # SharePoint's people lie one level down, as in /Author[1]/UserInfo[1]/DisplayName[1].
        path = re.sub(r"\[.*?\]", "", paths).partition("UserInfo")[0]
        steps = re.findall(r"(\w+)(?:/|$)", path)
        stand_in = property_stand_in(steps[-1]) if steps else None
        if stand_in and control is not None and not find_all(control, "showingPlcHdr"):
            _replace_text(find_all(control, "t"), stand_in, nesting)
        nesting.removed("Links from text to properties")
        detach(binding)


def _complex_fields(root: Element) -> list[_Field]:
    """A complex field is a flat run of marks: begin, instruction, separate, result, end."""
    finished: list[_Field] = []
    nested: list[_Field] = []
    for element in find_all(root, "fldChar", "instrText", "delInstrText", "t", "delText"):
        mark = element.get(qualified(element, "fldCharType"))
        if mark == "begin":
            nested.append(_Field([element]))
        elif not nested:
            continue
        elif mark:
            nested[-1].markup.append(element)
            nested[-1].in_result = True
            if mark == "end":
                finished.append(nested.pop())
        elif nested[-1].in_result:
            # Inside another field's instruction, a result is itself instruction text.
            nested[-1].result.append(element)
        else:
            nested[-1].markup.append(element)
            nested[-1].instruction += element.text or ""
    return finished


def _neutralize(instruction: str, result: list[Element], nesting: Nesting) -> bool:
    """Replace a result that names someone, and say whether the field must become plain text."""
    if not must_be_frozen(instruction):
        return False
    nesting.removed(FIELD_CODE, instruction)
    if stand_in := stand_in_for(instruction):
        _replace_text(result, stand_in, nesting)
    return True


def _replace_text(texts: list[Element], replacement: str, nesting: Nesting) -> None:
    nesting.replaced(FIELD_RESULT, "".join(text.text or "" for text in texts), replacement)
    for index, text in enumerate(texts):
        text.text = None if index else replacement
