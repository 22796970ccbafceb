"""Text formats that carry metadata among the work: SVG, HTML, Markdown, notebooks and STEP."""

from blindgrade.documents.scrubbing.markup.markdown import scrub_markdown
from blindgrade.documents.scrubbing.markup.notebook import scrub_notebook
from blindgrade.documents.scrubbing.markup.step import scrub_step
from blindgrade.documents.scrubbing.markup.svg import scrub_svg
from blindgrade.documents.scrubbing.markup.web_page import scrub_web_page

__all__ = ["scrub_markdown", "scrub_notebook", "scrub_step", "scrub_svg", "scrub_web_page"]
