"""Parses a provider's error response, and maps it to a `ModelError`."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nod.base import json_text
from nod.providers.errors import advice, overflows
from nod.providers.model import ContentRefused, ModelError
from nod_protocol.record import Code

MAX_ERROR_BODY_BYTES = 64 * 1024
MAX_RETRIES = 4
MAX_BUSY_RETRIES = 6
"""For a server that answers, but is busy or failing. The waits add up to over 20 seconds."""

_BAD_KEY = re.compile(r"API key not valid|pass a valid API key")  # Gemini's, with a 400
_CONTENT_FILTER = (
    r"content.(filter|policy|management policy)|bio_policy|policy_violation|was flagged"
    r"|content exists risk|data_inspection_failed"
)
_RETRY_DELAY = re.compile(rb'"retryDelay": ?"(\d{1,9}(?:\.\d+)?)s"')  # Gemini's, in the body
_DELAY_IN_MESSAGE = re.compile(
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
class ApiError(Exception):
    """An HTTP error, or an error event in a stream. Its message is not yet redacted."""

    status: int
    code: str
    message: str
    retry_after: float | None = None
    details: str = ""
    """Other fields of the error that help to classify it, such as `param`."""

    @classmethod
    def from_response(cls, status: int, headers: Mapping[str, str], body: bytes) -> "ApiError":
        try:
            document = json_text.loads(body)
        except ValueError:
            document = body.decode(errors="replace")
        code, message, details = _parse_error(document)
        wait = _retry_after(headers, body)
        wait = _delay_in_message(message) if wait is None else wait
        return cls(status, code, message, wait, details)

    @classmethod
    def from_event(cls, event: Any) -> "ApiError":
        code, message, details = _parse_error(event)
        usual = _STATUS_OF_KIND.get(code, 400 if _BAD_REQUEST.search(code) else 500)
        status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else usual
        return cls(status, code, message, _delay_in_message(message), details)

    @property
    def text(self) -> str:
        """The code, message and details, for patterns to match."""
        return f"{self.code} {self.message[:_MAX_SEARCHED_CHARACTERS]} {self.details}"

    def matches(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.text, re.IGNORECASE))

    def find_number(self, pattern: str) -> int | None:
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

    def describe(self, provider: str) -> str:
        reason = self.message or self.code or "no reason given"
        text = f"{provider} answered {self.status}: {reason}"
        return text if text.endswith((".", "!", "?")) else f"{text}."

    def to_model_error(self, provider: str, key_advice: str) -> ModelError:
        text = self.describe(provider)
        if self.is_overflow:
            return ModelError(Code.CONTEXT_LENGTH, text)
        if self.status == 401 or _BAD_KEY.search(text):
            return ModelError(Code.PROVIDER_AUTH, f"{text} {key_advice}")
        if hint := advice.advice_for_message(self.text):
            return ModelError(Code.PROVIDER_ERROR, f"{text} {hint}")
        if self.status in (400, 403) and self.matches(_CONTENT_FILTER):
            hint = "This turn will not be sent again. Prompt again in other words."
            return ContentRefused(Code.PROVIDER_ERROR, f"{text} {hint}")
        wait = self.retry_after
        if self.status == 429:
            text += f" It asks for {wait:.0f} seconds." if wait and wait >= 1 else ""
            return ModelError(Code.RATE_LIMITED, text, retries=MAX_BUSY_RETRIES, retry_after=wait)
        # OpenRouter's 402 names a wait when only the requests in flight are over the budget.
        if self.status >= 500 or self.status == 408 or (self.status == 402 and wait is not None):
            return ModelError(Code.PROVIDER_ERROR, text, retries=MAX_BUSY_RETRIES, retry_after=wait)
        if self.code == "tool_use_failed":  # Groq's, when it cannot parse what the model wrote.
            return ModelError(Code.PROVIDER_ERROR, text, retries=MAX_RETRIES)
        return ModelError(Code.PROVIDER_ERROR, f"{text} {advice.advice_for_status(self.status)}")


def reworded(error: ModelError, code: str, message: str) -> ModelError:
    """A copy with the same class and retry policy, and without the original's traceback."""
    return type(error)(
        code, message, retries=error.retries, retry_after=error.retry_after, remedy=error.remedy
    )


def _parse_error(document: Any) -> tuple[str, str, str]:
    """The code, message and details, from the many shapes of error body."""
    match document:
        case [first, *_]:
            return _parse_error(first)
        case {"error": dict(inner)}:
            return _parse_error(inner)
        case dict():
            code = document.get("code") or document.get("type") or ""
            message = next(filter(None, map(document.get, ("message", "error", "detail"))), "")
            if isinstance(metadata := document.get("metadata"), dict):  # OpenRouter
                parts = [message, metadata.get("error_type"), metadata.get("raw")]
                message = ": ".join(str(each) for each in parts if each)
            names = (name for name in ("type", "param", "n_ctx") if document.get(name))
            details = " ".join(f"{name}: {document[name]!s:.200}" for name in names)
            return str(code)[:200], str(message), details
    return "", str(document), ""


def _delay_in_message(message: str) -> float | None:
    """The seconds in "try again in 1m2.5s", "in 20ms" or "retry after 3 seconds"."""
    if not (found := _DELAY_IN_MESSAGE.search(message)):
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
