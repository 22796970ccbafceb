"""Log lines for people or for a collector, with the secrets taken out of either."""

import json
import logging
import os
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from urllib.parse import unquote

from blindgrade.terminal import visible

HIDDEN = "[hidden]"
_SECRET_NAME = re.compile(r"(KEY|SECRET|PASSWORD|TOKEN)(_?\d+)?$", re.IGNORECASE)
_SHORTEST_SECRET = 8  # to hide "1" or "none" wherever they stand would garble every line
_PASSWORD_IN_URL = re.compile(r"(://[^\s:/@]*:)([^\s/]+)(?=@)")
# Django logs the path of a request that failed, and these paths hold tokens.
_TOKEN = re.compile(r"(/invite/|/grade/|/as-grader/|\b(?:[Bb]earer|Basic) |\bbg_)[\w.:%~+=-]{16,}")
_IN_QUERY = re.compile(
    r"([?&][\w-]*(?:key|secret|password|token|signature|credential|code|state)=)[^\s&'\"]+",
    re.IGNORECASE,
)
# PostgreSQL quotes the row that broke a constraint, with its token, hash or draft.
_QUOTED_ROW = re.compile(r"(DETAIL: +(?:Failing row contains |Key \([^)]*\)=))\(.*\)")


class Plain(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._secrets = _secrets_in(os.environ)

    def format(self, record: logging.LogRecord) -> str:
        text = visible(self.without_secrets(super().format(record)))
        # Only an entry starts at the margin, so that a user's text cannot pass for one.
        return "\n  ".join(text.splitlines())

    def without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        for pattern in (_PASSWORD_IN_URL, _TOKEN, _IN_QUERY, _QUOTED_ROW):
            text = pattern.sub(rf"\1{HIDDEN}", text)
        return text


class Json(Plain):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": self.without_secrets(record.getMessage()),
        }
        if record.exc_info:
            entry["traceback"] = self.without_secrets(self.formatException(record.exc_info))
        return json.dumps(entry)


FORMATTERS = {"plain": Plain, "json": Json}


def _secrets_in(variables: Mapping[str, str]) -> list[str]:
    """The longest first, since one may be part of another."""
    found = {value.strip() for name, value in variables.items() if _SECRET_NAME.search(name)}
    for value in variables.values():
        found |= {unquote(password) for _, password in _PASSWORD_IN_URL.findall(value)}
    return sorted((one for one in found if len(one) >= _SHORTEST_SECRET), key=len, reverse=True)
