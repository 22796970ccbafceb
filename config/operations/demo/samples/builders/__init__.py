"""Small builders that turn content and a look into a file's bytes."""

from config.operations.demo.samples.builders.decks import Slide, deck
from config.operations.demo.samples.builders.parts import Chart, Look
from config.operations.demo.samples.builders.pdfs import pdf
from config.operations.demo.samples.builders.word import word_document
from config.operations.demo.samples.builders.workbooks import Column, Sheet, SheetChart, workbook

__all__ = [
    "Chart",
    "Column",
    "Look",
    "Sheet",
    "SheetChart",
    "Slide",
    "deck",
    "pdf",
    "word_document",
    "workbook",
]
