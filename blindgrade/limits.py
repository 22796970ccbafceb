"""The limits of inputs that have no closer one of their own. docs/limits.md states them."""

LONGEST_LINE = 2_000  # characters of a name, an address or a search
LONGEST_TEXT = 3_000_000  # characters of a prompt, a rubric or a deliverable's text
LARGEST_ID = 2**63 - 1
LARGEST_NUMBER = 10**15
MOST_ENTRIES = 100_000  # of a list or an object

LONGEST_QUERY = 16_000  # bytes; SQLite fails on a search for 50,000
SMALL_BODY_BYTES = 5 * 1024**2 // 2
# A grading form has its draft twice, and a character can take 12 bytes in one and 16 in the other.
FORM_BYTES = 64 * 1024**2
