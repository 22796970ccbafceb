"""How the Hugging Face Hub is spoken to, for datasets and models, and what its answers mean."""

import logging

from huggingface_hub import constants, errors

from blindgrade.tables.problems import printable, quoted

# Its telemetry reports the machine's tools in every request, and makes a request of its own.
constants.HF_HUB_DISABLE_TELEMETRY = True
# It prints its own warnings, which would otherwise appear twice.
logging.getLogger("huggingface_hub").propagate = False

AGAIN = "Import again: it goes on where it stopped."
_TOKEN = "set HF_TOKEN to a token of an account that may read it"


def host() -> str:
    return printable(constants.ENDPOINT.rpartition("://")[2].rpartition("@")[2])


def cause_of(
    error: errors.HfHubHTTPError, kind: str, name: str, *, revision: str = "", file: str = ""
) -> str:
    """`kind` is "dataset" or "model". Give `file` once the repository is known to be there."""
    status = error.response.status_code
    match error:
        case errors.GatedRepoError():
            return f"The {kind} {name} is gated. Accept its terms on its page, and {_TOKEN}."
        case errors.RevisionNotFoundError() if revision:
            return f"The {kind} {name} has no branch, tag or commit {quoted(revision)}."
        case errors.DisabledRepoError():
            return f"The {kind} {name} has been disabled on the Hub."
    # To a stranger, the Hub answers 401 for a private repository and for a missing one alike.
    is_stranger = status == 401 and "authorization" not in error.response.request.headers
    if not file and (is_stranger or isinstance(error, errors.RepositoryNotFoundError)):
        return f"There is no {kind} {name}. Check its spelling or, if it is private, {_TOKEN}."
    if status in (401, 403):
        return (
            f"The Hub refused access to {name} (HTTP {status}). Unset a stale token, or {_TOKEN}."
        )
    if status == 429:
        return f"The Hub limits how much it gives at once. Wait, or set HF_TOKEN. {AGAIN}"
    subject = quoted(file, most=200) if file else name
    return f"The Hub answered HTTP {status} for {subject}. {AGAIN}"
