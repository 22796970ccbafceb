"""Rewrites a formula so that LibreOffice gives Excel's result, or says that it cannot."""

import re

from blindgrade.documents.spreadsheetml.dependencies import Address
from blindgrade.documents.spreadsheetml.formulas import functions_in
from blindgrade.documents.spreadsheetml.syntax import Node, parse_formula, quoted

from . import early_dates
from .cell_types import LOGICAL_FUNCTIONS, CellTypes
from .logicals import Logicals, NoEquivalent

UNKNOWN = "\u2047 no equivalent"
"""The result of a formula that would have differed from Excel's."""

_LONGEST = 16_000
_ITERATED = {"IRR", "XIRR", "RATE"}
_WATCHED = "|".join(sorted(early_dates.FUNCTIONS | _ITERATED))
_MAY_DIFFER = re.compile(rf"[<>=]|\b({LOGICAL_FUNCTIONS}|\w*IFS?|{_WATCHED})\b", re.IGNORECASE)
# LibreOffice has one error for any argument out of range. Excel's depends on the function.
_GIVES_NUM = re.compile(
    r"SQRT|LN|LOG|LOG10|ASIN|ACOS|ACOSH|ATANH|FACT|COMBIN|PERMUT|LARGE|SMALL|GEOMEAN|HARMEAN|IRR"
    r"|DATEDIF|RANDBETWEEN|CUMIPMT|CUMPRINC|IPMT|PPMT|DB|DDB|(PERCENTILE|QUARTILE|NORM)[\w.]*"
)
_GIVES_VALUE = re.compile(
    r"LEFT|RIGHT|MID|REPT|REPLACE|SUBSTITUTE|CHAR|CHOOSE|\w*VALUE|\w+IFS|SUMPRODUCT"
)
_GIVES_REF = re.compile(r"INDEX|OFFSET|INDIRECT|[HV]LOOKUP")
# With too few numbers, these give the same #VALUE! as for text.
_RANKS = re.compile(r"LARGE|SMALL|MEDIAN|(MODE|RANK|PERCENT|QUARTILE)[\w.]*")
# LibreOffice's codes, which its ERRORTYPE function tells.
_BAD_ARGUMENT, _NO_VALUE, _NO_CONVERGENCE = 502, 519, 523


def translated(formula: str, at: Address, types: CellTypes, *, has_failed: bool) -> str:
    """`has_failed` says that an earlier calculation gave an error that may be the wrong one."""
    may_differ = has_failed or types.has_logicals or _MAY_DIFFER.search(formula)
    if not may_differ or not (tree := parse_formula(formula)):
        return formula
    try:
        text, risk = _translate(tree, Logicals(types, at), types.counts_from_1900)
    except (NoEquivalent, RecursionError):
        return quoted(UNKNOWN)
    if text == tree.text:
        text = formula
    if has_failed:
        text = _with_excels_error(text, functions_in(formula))
    return f"IF(IFERROR(SUMPRODUCT({risk}),0),{quoted(UNKNOWN)},{text})" if risk else text


def _translate(node: Node, logicals: Logicals, counts_from_1900: bool) -> tuple[str, str]:
    """The new text, and a formula that is not zero where even that cannot be trusted."""
    if not node.arguments:
        return node.text, ""
    pairs = [_translate(argument, logicals, counts_from_1900) for argument in node.arguments]
    texts, risks = [text for text, _ in pairs], [risk for _, risk in pairs]
    text = logicals.as_in_excel(node, texts)
    if node.kind == "IF" and any(risks[1:]):
        # A branch that is not taken does no harm.
        branches = ",".join(risk or "0" for risk in [*risks, ""][1:3])
        risks = [risks[0], f"IFERROR(IF({texts[0]},{branches}),0)"]
    own = _risk_of_no_convergence(node, texts)
    if counts_from_1900 and node.kind in early_dates.FUNCTIONS:
        if text == node.with_arguments(texts):
            text = early_dates.on_excels_calendar(node, texts) or text
        own = early_dates.calendar_risk(node, texts)
    risk = "+".join(filter(None, [*risks, own and f"IFERROR({own},0)"]))
    if len(text) + len(risk) > _LONGEST:
        raise NoEquivalent
    return text, risk


def _risk_of_no_convergence(node: Node, texts: list[str]) -> str | None:
    """Excel's search may find a rate that LibreOffice's misses, unless there is none."""
    if node.kind not in _ITERATED:
        return None
    failed = f"ISERROR({node.with_arguments(texts)})"
    if node.kind == "IRR":
        return f"{failed}*(MIN({texts[0]})<0)*(MAX({texts[0]})>0)"
    return f"{failed}*1"


def _with_excels_error(text: str, functions: set[str]) -> str:
    num, value, ref = (
        any(map(family.fullmatch, functions)) for family in (_GIVES_NUM, _GIVES_VALUE, _GIVES_REF)
    )
    if not functions or (value and not (num or ref)):
        return text
    error = "#NUM!" if num and not (value or ref) else quoted(UNKNOWN)
    code = f"_xlfn.ORG.OPENOFFICE.ERRORTYPE({text})"
    otherwise = text
    if any(map(_RANKS.fullmatch, functions)):
        otherwise = f"IF({code}={_NO_VALUE},{quoted(UNKNOWN)},{text})"
    is_own = f"OR({code}={_BAD_ARGUMENT},{code}={_NO_CONVERGENCE})"
    return f"IFERROR({text},IF({is_own},{error},{otherwise}))"
