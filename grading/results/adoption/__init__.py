"""A chat log's figures, alone and beside a study's win rates.

They depend on a log, which can come and go after a lock, so no report or workbook holds them.
"""
