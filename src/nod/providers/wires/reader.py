"""What the wire formats share in reading a reply."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from nod.base import json_limits, json_text
from nod.base.events import TextDelta
from nod.providers.model import Finish, ModelError, Reply, Show
from nod.providers.refusals import RETRIES
from nod.providers.wires.pieces import Kind, SurrogateJoiner, ThinkTags
from nod_protocol.record import Code, Native, RequestedCall, Usage

Json = dict[str, Any]
Kept = TypeVar("Kept")

LONGEST_REPLY = 8_000_000
"""In characters of text, reasoning, arguments, and all else that is kept."""
MOST_CALLS = 1000

_VALUE_CHARACTERS = 20  # Parsed, a value takes far more room than it did as text.
_MOST_TOKENS = 2**40
_MALFORMED = (AttributeError, LookupError, OverflowError, TypeError, ValueError)


@dataclass
class CallDraft:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)

    @property
    def has_whole_arguments(self) -> bool:
        return parse_object("".join(self.arguments)) is not None


class Reader(ABC):
    """Builds one reply from its events."""

    def __init__(self, provider: str, model: str) -> None:
        self.provider, self.model = provider, model
        self.ended = False
        """Whether the last event has come."""
        self.finish: Finish | None = None
        self.usage = Usage()
        self.calls: list[CallDraft] = []
        self.warnings: list[str] = []
        self._unshown: list[tuple[Kind, list[str]]] = []
        self._surrogates = SurrogateJoiner()
        self._think_tags = ThinkTags()
        self._has_text = False
        self._size = 0

    @abstractmethod
    def take(self, event: Json) -> None:
        """Raises `Refusal` for an error event."""

    @abstractmethod
    def native(self) -> Json:
        """What the provider wants back with this reply, if anything."""

    async def read(self, events: Iterable[bytes], show: Show) -> None:
        """Take events that came together, and show their text in as few pieces as can be."""
        failure: Exception | None = None
        try:
            for data in events:
                if data == b"[DONE]":
                    self.ended = True
                elif data and not self.ended:
                    self.take(json_limits.loads(self._surrogates.join(data)))
        except json_limits.PastLimit as excess:
            message = f"{self.provider} sent an event that {excess}."
            failure = ModelError(Code.PROVIDER_ERROR, message)
        except _MALFORMED:
            failure = self._broken("sent an event that is cut short or malformed")
        except Exception as error:
            failure = error
        if self.ended or self.finish:
            self._queue(self._think_tags.flush())
        unshown, self._unshown = self._unshown, []
        for kind, pieces in unshown:
            await show(kind("".join(pieces)))
        if failure:
            raise failure

    def reply(self) -> Reply:
        if self.finish is None and not (self.ended and self.looks_whole()):
            raise self._broken("ended its reply without finishing it")
        if any(count > _MOST_TOKENS for _, count in self.usage):
            self.usage = Usage()  # It cannot be true, and would stay in the session's totals.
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

    def looks_whole(self) -> bool:
        """For a stream that was properly ended, by a server that gave no reason for it."""
        has_whole_calls = all(call.has_whole_arguments for call in self.calls)
        return has_whole_calls and (self._has_text or bool(self.calls))

    def say(self, kind: Kind, text: str | None) -> None:
        if text:
            text = self.counted(text)
            self._queue(self._think_tags.split(text) if kind is TextDelta else [(kind, text)])

    def _queue(self, pieces: list[tuple[Kind, str]]) -> None:
        for kind, text in pieces:
            if not text:
                continue
            if not self._unshown or self._unshown[-1][0] is not kind:
                self._unshown.append((kind, []))
                self._has_text |= kind is TextDelta
            self._unshown[-1][1].append(text)

    def start_call(self, id_: str | None, name: str | None) -> CallDraft:
        if len(self.calls) == MOST_CALLS:
            raise reply_too_long(f"{MOST_CALLS:,} calls")
        self.calls.append(call := CallDraft(self.counted(id_ or ""), self.counted(name or "")))
        return call

    def kept(self, value: Kept) -> Kept:
        """A part of an event that is recorded as it came."""
        json_limits.require_shallow(value)
        text = json_text.dumps(value)
        self._size += _VALUE_CHARACTERS * json_limits.marks(text)
        self.counted(text.decode())
        return value

    def counted(self, text: object) -> str:
        if not isinstance(text, str):
            raise TypeError
        self._size += len(text)
        if self._size > LONGEST_REPLY:
            raise reply_too_long(f"{LONGEST_REPLY:,} characters")
        return text

    def _broken(self, how: str) -> ModelError:
        return ModelError(Code.PROVIDER_ERROR, f"{self.provider} {how}.", retries=RETRIES)


def reply_too_long(limit: str) -> ModelError:
    return ModelError(Code.PROVIDER_ERROR, f"The reply went on past {limit}.")


def parse_object(text: str) -> Json | None:
    with suppress(ValueError):
        if isinstance(value := json_limits.loads(text.encode(errors="replace")), dict):
            return value
    return None


def usage_within(
    total: int | None, read: int | None, written: int | None, output: int | None
) -> Usage:
    """From a provider whose input count includes the cached tokens."""
    read, written = int(read or 0), int(written or 0)
    return Usage(
        input_tokens=max(0, int(total or 0) - read - written),
        cache_read_tokens=read,
        cache_write_tokens=written,
        output_tokens=int(output or 0),
    )
