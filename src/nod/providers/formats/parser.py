"""The base class of the reply parsers, and the limits on a reply."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from nod.base import json_limits, json_text
from nod.base.events import TextDelta
from nod.providers.errors.api_error import MAX_RETRIES
from nod.providers.formats.deltas import DeltaType, SurrogateJoiner, ThinkTags
from nod.providers.model import Finish, ModelError, Reply, Show
from nod_protocol.record import Code, Native, RequestedCall, Usage

Json = dict[str, Any]
T = TypeVar("T")

MAX_REPLY_CHARACTERS = 8_000_000
"""Counts text, reasoning, arguments and signed state."""
MAX_REPLY_CALLS = 1000

_VALUE_CHARACTERS = 20  # A parsed JSON value takes far more memory than its text.
_MAX_PLAUSIBLE_TOKENS = 2**40
_MALFORMED = (AttributeError, LookupError, OverflowError, TypeError, ValueError)


@dataclass(eq=False, repr=False)
class PartialCall:
    """A tool call whose arguments are still arriving."""

    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)

    @property
    def has_complete_arguments(self) -> bool:
        return parse_object("".join(self.arguments)) is not None


class ReplyParser(ABC):
    """Builds one reply from its events."""

    def __init__(self, provider: str, model: str) -> None:
        self.provider, self.model = provider, model
        self.ended = False
        """Whether the last event has come."""
        self.finish: Finish | None = None
        self.usage = Usage()
        self.calls: list[PartialCall] = []
        self.warnings: list[str] = []
        self._pending: list[tuple[DeltaType, list[str]]] = []
        self._surrogates = SurrogateJoiner()
        self._think_tags = ThinkTags()
        self._has_text = False
        self._size = 0

    @abstractmethod
    def handle_event(self, event: Json) -> None:
        """Raises `ApiError` for an error event."""

    @abstractmethod
    def native(self) -> Json:
        """The provider's own data to send back with this reply, if any."""

    async def read(self, events: Iterable[bytes], show: Show) -> None:
        """Parse a batch of events, and show their text in as few deltas as possible."""
        failure: Exception | None = None
        try:
            for data in events:
                if data == b"[DONE]":
                    self.ended = True
                elif data and not self.ended:
                    self.handle_event(json_limits.loads(self._surrogates.join(data)))
        except json_limits.JsonLimitError as error:
            message = f"{self.provider} sent an event that {error}."
            failure = ModelError(Code.PROVIDER_ERROR, message)
        except _MALFORMED:
            failure = self._broken("sent an event that is cut short or malformed")
        except Exception as error:
            failure = error
        if self.ended or self.finish:
            self._queue(self._think_tags.flush())
        pending, self._pending = self._pending, []
        for kind, pieces in pending:
            await show(kind("".join(pieces)))
        if failure:
            raise failure

    def reply(self) -> Reply:
        if self.finish is None and not (self.ended and self.looks_complete()):
            raise self._broken("ended its reply without finishing it")
        if any(count > _MAX_PLAUSIBLE_TOKENS for _, count in self.usage):
            self.usage = Usage()  # The counts are implausible, and would skew the totals.
        try:
            calls = [
                RequestedCall(id=each.id, name=each.name, arguments="".join(each.arguments) or "{}")
                for each in self.calls
            ]
            data = self.native()
        except _MALFORMED:
            raise self._broken("sent a malformed reply") from None
        native = (
            Native(provider=self.provider, data={"model": self.model, **data}) if data else None
        )
        finish = self.finish or "stop"
        return Reply(
            calls=calls, finish=finish, usage=self.usage, native=native, warnings=self.warnings
        )

    def looks_complete(self) -> bool:
        """Whether a stream that ended without a finish reason holds a complete reply."""
        has_whole_calls = all(call.has_complete_arguments for call in self.calls)
        return has_whole_calls and (self._has_text or bool(self.calls))

    def add_text(self, kind: DeltaType, text: str | None) -> None:
        if text:
            text = self.count_text(text)
            self._queue(self._think_tags.split(text) if kind is TextDelta else [(kind, text)])

    def _queue(self, pieces: list[tuple[DeltaType, str]]) -> None:
        for kind, text in pieces:
            if not text:
                continue
            if not self._pending or self._pending[-1][0] is not kind:
                self._pending.append((kind, []))
                self._has_text |= kind is TextDelta
            self._pending[-1][1].append(text)

    def start_call(self, id_: str | None, name: str | None) -> PartialCall:
        if len(self.calls) == MAX_REPLY_CALLS:
            raise reply_too_long(f"{MAX_REPLY_CALLS:,} calls")
        call = PartialCall(self.count_text(id_ or ""), self.count_text(name or ""))
        self.calls.append(call)
        return call

    def count_json(self, value: T) -> T:
        """Count a JSON value against the limit on the reply's size, and return it."""
        json_limits.check_depth(value)
        text = json_text.dumps(value)
        self._size += _VALUE_CHARACTERS * json_limits.count_values(text)
        self.count_text(text.decode())
        return value

    def count_text(self, text: object) -> str:
        if not isinstance(text, str):
            raise TypeError
        self._size += len(text)
        if self._size > MAX_REPLY_CHARACTERS:
            raise reply_too_long(f"{MAX_REPLY_CHARACTERS:,} characters")
        return text

    def _broken(self, how: str) -> ModelError:
        return ModelError(Code.PROVIDER_ERROR, f"{self.provider} {how}.", retries=MAX_RETRIES)


def reply_too_long(limit: str) -> ModelError:
    return ModelError(Code.PROVIDER_ERROR, f"The reply went on past {limit}.")


def parse_object(text: str) -> Json | None:
    with suppress(ValueError):
        if isinstance(value := json_limits.loads(text.encode(errors="replace")), dict):
            return value
    return None


def split_usage(total: int | None, details: Json, output: int | None) -> Usage:
    """Usage for a provider whose input count includes the cached tokens."""
    read, written = (int(details.get(key) or 0) for key in ("cached_tokens", "cache_write_tokens"))
    return Usage(
        input_tokens=max(0, int(total or 0) - read - written),
        cache_read_tokens=read,
        cache_write_tokens=written,
        output_tokens=int(output or 0),
    )
