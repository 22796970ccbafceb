from blindgrade.documents.spreadsheetml.dependencies import Address, Input, circular
from blindgrade.documents.spreadsheetml.formulas import functions_in, references_in

from .sheets import Sheet

# These read every cell that they name. Others, such as ROW and IF, may name their own unharmed.
_EAGER_FUNCTIONS = {"ABS", "AVERAGE", "MAX", "MIN", "PRODUCT", "ROUND", "SUM"}


def mark_circular_references(sheets: list[Sheet]) -> None:
    """Tell the formulas that can have no value from those that we failed to calculate."""
    indexes = {sheet.entry.name.lower(): index for index, sheet in enumerate(sheets)}
    inputs: dict[Address, list[Input]] = {}
    for index, sheet in enumerate(sheets):
        for (row, column), formula in sheet.formulas_without_values.items():
            if functions_in(formula) <= _EAGER_FUNCTIONS:
                inputs[index, row, column] = [
                    (indexes.get(owner.lower(), -1) if owner else index, area)
                    for owner, _, area in references_in(formula)
                    if area
                ]
    for index, row, column in circular(set(inputs), inputs):
        sheets[index].mark((row, column), circular=True)
