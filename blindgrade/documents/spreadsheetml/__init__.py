"""Reading the XML of Excel workbooks, for previews and for cached values.

openpyxl is not the reader: it gives formulas or values but not both, makes an object for every
cell of a merge, and drops the shapes of any workbook that it saves.
"""
