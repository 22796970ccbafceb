"""How much a draft holds. The editor states each limit beside its control."""

CHARACTERS = {
    "title": 100,
    "prompt": 50_000,
    "short_prompt": 50_000,
    "occupation": 255,
    "sector": 255,
    "deliverable_text": 100_000,
}
CRITERION_CHARACTERS = 2_000
RUBRIC_ITEMS = 500
POINTS = 100
HOURS = 1_000
FILES = 50  # of each kind
UPLOAD_BYTES = 1024**3
FILE_NAME_BYTES = 255  # so that an export keeps the name
OPEN_DRAFTS = 200  # of one author in one set, never handed in

# Text over its own limit is saved all the same, and named when the draft is handed in.
DRAFT_CHARACTERS = 400_000  # a whole form, which carries it twice, then fits in one request
DRAFT_ITEMS = 2 * RUBRIC_ITEMS
