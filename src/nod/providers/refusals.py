"""What a provider said when it refused, and what that means."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nod import jsontext
from nod.providers.model import ModelError
from nod_protocol.record import Code

LONGEST_BODY = 64 * 1024
RETRIES = 4

_OVERFLOW = re.compile(
    r"context.length.exceeded|maximum context length|(prompt|input) is too long|request_too_large"
    r"|exceeds? (the )?(\w+'s )?(available |maximum )?context|input token count.{0,40}exceeds"
    r"|maximum (prompt|model) length|exceeded model token limit|reduce the length of the messages"
    r"|(greater|longer) than the (model's )?context|context (size|window) (has been )?exceeded",
    re.IGNORECASE,
)
_STATED_WINDOW = re.compile(
    r"(?:maximum (?:context|prompt|model) length (?:is|of)|tokens >|\+ \d+ >|tokens allowed"
    r"|context (?:size|length|window)(?: of| is)?|token limit:|configured limit of)"
    r" \(?(\d[\d,]{2,10})",
    re.IGNORECASE,
)
_STATED_OUTPUT_LIMIT = re.compile(r"max_tokens: \d+ > (\d{1,9})")
_SIGNED_STATE = re.compile(
    r"signature|encrypted.content|thinking. block|item .*reasoning", re.IGNORECASE
)
_TOOL_SCHEMA = re.compile(
    r"function_?declaration|input_schema|invalid schema for function", re.IGNORECASE
)
_BAD_KEY = re.compile(r"API key not valid|pass a valid API key")  # Gemini's, with a 400
_OUT_OF_CREDIT = re.compile(r"insufficient_quota|billing_hard_limit")
_RETRY_DELAY = re.compile(rb'"retryDelay": ?"(\d{1,9}(?:\.\d+)?)s"')  # Gemini's, in the body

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
}


@dataclass
class Refusal(Exception):
    """An HTTP error, or an error event in a stream. Its words may still hold a secret."""

    status: int
    code: str
    words: str
    retry_after: float | None = None

    @classmethod
    def of_response(cls, status: int, headers: Mapping[str, str], body: bytes) -> "Refusal":
        try:
            document = jsontext.loads(body)
        except ValueError:
            document = body.decode(errors="replace")
        return cls(status, *_told(document), _retry_after(headers, body))

    @classmethod
    def of_event(cls, event: Any) -> "Refusal":
        code, words = _told(event)
        if re.fullmatch("[45][0-9][0-9]", code):
            return cls(int(code), code, words)
        usual = 400 if _BAD_REQUEST.search(code) else 500
        return cls(_STATUS_OF_KIND.get(code, usual), code, words)

    @property
    def is_overflow(self) -> bool:
        said = f"{self.code} {self.words}"
        return self.status == 413 or (self.status != 429 and bool(_OVERFLOW.search(said)))

    @property
    def stated_window(self) -> int | None:
        found = _STATED_WINDOW.search(self.words)
        return int(found[1].replace(",", "")) if found else None

    @property
    def stated_output_limit(self) -> int | None:
        found = _STATED_OUTPUT_LIMIT.search(self.words)
        return int(found[1]) if found else None

    @property
    def is_about_signed_state(self) -> bool:
        return self.status == 400 and bool(_SIGNED_STATE.search(f"{self.code} {self.words}"))

    @property
    def is_about_tool_schema(self) -> bool:
        return self.status == 400 and bool(_TOOL_SCHEMA.search(self.words))

    def said(self, provider: str) -> str:
        said = f"{provider} answered {self.status}: {self.words or self.code or 'no reason given'}"
        return said if said.endswith((".", "!", "?")) else f"{said}."

    def as_error(self, provider: str, key_advice: str) -> ModelError:
        said = self.said(provider)
        if self.is_overflow:
            return ModelError(Code.CONTEXT_LENGTH, said)
        if self.status == 401 or _BAD_KEY.search(said):
            return ModelError(Code.PROVIDER_AUTH, f"{said} {key_advice}")
        if self.status == 404 or self.status < 400:
            advice = "Check the base URL, and the model (--model or NOD_MODEL)."
            return ModelError(Code.PROVIDER_ERROR, f"{said} {advice}")
        if self.status == 429 and not _OUT_OF_CREDIT.search(self.code):
            wait = f" It asks for {self.retry_after:.0f} seconds." if self.retry_after else ""
            return ModelError(
                Code.RATE_LIMITED, said + wait, retries=RETRIES, retry_after=self.retry_after
            )
        # OpenRouter's 402 names a wait when only the requests in flight are over the budget.
        is_passing = self.status == 408 or (self.status == 402 and self.retry_after is not None)
        retries = RETRIES if self.status >= 500 or is_passing else 0
        return ModelError(Code.PROVIDER_ERROR, said, retries=retries, retry_after=self.retry_after)


def _told(document: Any) -> tuple[str, str]:
    """The code and the words, from the many shapes that servers give them."""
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
            return str(code), str(words)
    return "", str(document)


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
