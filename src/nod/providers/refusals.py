"""What a provider said when it refused, and what that means."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nod.base import json_text
from nod.providers import advice, overflows
from nod.providers.model import ContentRefused, ModelError
from nod_protocol.record import Code

LONGEST_BODY = 64 * 1024
RETRIES = 4
MAX_BUSY_RETRIES = 6
"""For a server that answers, but is busy or failing. The waits add up to over 20 seconds."""

_BAD_KEY = re.compile(r"API key not valid|pass a valid API key")  # Gemini's, with a 400
_FLAGGED = (
    r"content.(filter|policy|management policy)|bio_policy|policy_violation|was flagged"
    r"|content exists risk|data_inspection_failed"
)
_RETRY_DELAY = re.compile(rb'"retryDelay": ?"(\d{1,9}(?:\.\d+)?)s"')  # Gemini's, in the body
_WAIT_IN_WORDS = re.compile(
    r"(?:try again|retry) (?:in|after) ((?:\d{1,9}(?:\.\d{1,12})? ?[hms][a-z]{0,11} ?){1,3})",
    re.IGNORECASE,
)
_SECONDS = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600}
_MAX_SEARCHED_CHARACTERS = 8000

# An error inside a stream has no status of its own.
_BAD_REQUEST = re.compile(r"^invalid_|image|_policy|data_residency")
_STATUS_OF_KIND = {
    "authentication_error": 401,
    "invalid_api_key": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "insufficient_quota": 429,
    "request_too_large": 413,
    "overloaded_error": 529,
}


@dataclass
class Refusal(Exception):
    """An HTTP error, or an error event in a stream. Its words may still hold a secret."""

    status: int
    code: str
    words: str
    retry_after: float | None = None
    details: str = ""
    """Fields beside the words that help to tell what is meant, such as `param`."""

    @classmethod
    def of_response(cls, status: int, headers: Mapping[str, str], body: bytes) -> "Refusal":
        try:
            document = json_text.loads(body)
        except ValueError:
            document = body.decode(errors="replace")
        code, words, details = _told(document)
        wait = _retry_after(headers, body)
        return cls(status, code, words, _wait_in(words) if wait is None else wait, details)

    @classmethod
    def of_event(cls, event: Any) -> "Refusal":
        code, words, details = _told(event)
        usual = _STATUS_OF_KIND.get(code, 400 if _BAD_REQUEST.search(code) else 500)
        status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else usual
        return cls(status, code, words, _wait_in(words), details)

    @property
    def text(self) -> str:
        """All that it said, to search in."""
        return f"{self.code} {self.words[:_MAX_SEARCHED_CHARACTERS]} {self.details}"

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.text, re.IGNORECASE))

    def figure(self, pattern: str) -> int | None:
        """The number in whichever group of `pattern` matches."""
        found = re.search(pattern, self.text, re.IGNORECASE)
        return int(found[found.lastindex or 0]) if found else None

    @property
    def is_overflow(self) -> bool:
        return self.has_too_many_bytes or self.has_too_many_tokens

    @property
    def has_too_many_tokens(self) -> bool:
        is_reported = self.status != 429 and overflows.TOO_MANY_TOKENS.search(self.text)
        return bool(is_reported or overflows.exceeded_rate_limit(self.text))

    @property
    def has_too_many_bytes(self) -> bool:
        is_reported = self.status == 413 or overflows.TOO_MANY_BYTES.search(self.text)
        return bool(is_reported) and not self.has_too_many_tokens

    @property
    def stated_window(self) -> int | None:
        if limit := overflows.exceeded_rate_limit(self.text):
            return limit
        found = overflows.STATED_WINDOW.search(self.text)
        return int(found[1].replace(",", "")) if found and self.has_too_many_tokens else None

    def said(self, provider: str) -> str:
        said = f"{provider} answered {self.status}: {self.words or self.code or 'no reason given'}"
        return said if said.endswith((".", "!", "?")) else f"{said}."

    def as_error(self, provider: str, key_advice: str) -> ModelError:
        said = self.said(provider)
        if self.is_overflow:
            return ModelError(Code.CONTEXT_LENGTH, said)
        if self.status == 401 or _BAD_KEY.search(said):
            return ModelError(Code.PROVIDER_AUTH, f"{said} {key_advice}")
        if cure := advice.advice_for_words(self.text):
            return ModelError(Code.PROVIDER_ERROR, f"{said} {cure}")
        if self.status in (400, 403) and self.says(_FLAGGED):
            cure = "This turn will not be sent again. Prompt again in other words."
            return ContentRefused(Code.PROVIDER_ERROR, f"{said} {cure}")
        wait = self.retry_after
        if self.status == 429:
            said += f" It asks for {wait:.0f} seconds." if wait and wait >= 1 else ""
            return ModelError(Code.RATE_LIMITED, said, retries=MAX_BUSY_RETRIES, retry_after=wait)
        # OpenRouter's 402 names a wait when only the requests in flight are over the budget.
        if self.status >= 500 or self.status == 408 or (self.status == 402 and wait is not None):
            return ModelError(Code.PROVIDER_ERROR, said, retries=MAX_BUSY_RETRIES, retry_after=wait)
        if self.code == "tool_use_failed":  # Groq's, when it cannot parse what the model wrote.
            return ModelError(Code.PROVIDER_ERROR, said, retries=RETRIES)
        return ModelError(Code.PROVIDER_ERROR, f"{said} {advice.advice_for_status(self.status)}")


def _told(document: Any) -> tuple[str, str, str]:
    """The code, the words and the details, from the many shapes that servers give them."""
    match document:
        case [first, *_]:
            return _told(first)
        case {"error": dict(inner)}:
            return _told(inner)
        case dict():
            code = document.get("code") or document.get("type") or ""
            words = document.get("message") or document.get("error") or document.get("detail") or ""
            if isinstance(metadata := document.get("metadata"), dict):  # OpenRouter
                told = [words, metadata.get("error_type"), metadata.get("raw")]
                words = ": ".join(str(each) for each in told if each)
            names = (name for name in ("type", "param", "n_ctx") if document.get(name))
            details = " ".join(f"{name}: {document[name]!s:.200}" for name in names)
            return str(code)[:200], str(words), details
    return "", str(document), ""


def _wait_in(words: str) -> float | None:
    """As in "Please try again in 1m2.5s", "in 20ms" or "retry after 3 seconds"."""
    if not (found := _WAIT_IN_WORDS.search(words)):
        return None
    parts = re.findall(r"([\d.]+) ?(ms|mil|[hms])", found[1].lower())
    return sum(float(number) * _SECONDS[unit] for number, unit in parts)


def _retry_after(headers: Mapping[str, str], body: bytes) -> float | None:
    from email.utils import parsedate_to_datetime

    with suppress(KeyError, ValueError):
        return _wait(float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return _wait(float(headers["retry-after"]))
    with suppress(KeyError, ValueError, OverflowError):
        return _wait(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    found = _RETRY_DELAY.search(body)
    return float(found[1]) if found else None


def _wait(seconds: float) -> float:
    if not math.isfinite(seconds):
        raise ValueError(seconds)
    return max(0, seconds)
