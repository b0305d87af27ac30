"""Applies quirks to one model, and updates its adaptations when the server refuses a request."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace

from nod.providers.errors.api_error import ApiError
from nod.providers.formats import WireFormat
from nod.providers.model import ModelError, Reply, Request, RequestChanged
from nod.providers.quirks import rules
from nod.providers.quirks.change import Change
from nod.providers.quirks.guesses import guesses
from nod.providers.quirks.known import QUIRKS
from nod_protocol.record import AssistantMessage, Code, Message, Native

_FIRST_AFTER_OMISSION = "omits_earlier"
"""In a reply's `Native`: its request held none of the signed state that came before it.

A signature covers all that the model had read. So the refused state must stay out when the session
is opened again, or the state that came after it would be refused as well.
"""


class QuirkLearner:
    def __init__(self, wire: WireFormat) -> None:
        self._wire = wire
        self._confirmed = wire.adaptations
        self._guess: Change | None = None
        self._guesses: Iterator[Change] | None = None
        self._guessed_messages: Sequence[Message] = ()
        self._accepted: set[str] = set()
        self._warnings: list[str] = []
        self._has_read_history = self._has_omitted_state = False
        for quirk in QUIRKS:
            if quirk.model and re.search(quirk.model, wire.target.full_id):
                self._confirm(quirk)

    def for_child(self, wire: WireFormat) -> "QuirkLearner":
        """A copy that starts with this one's adaptations, and then learns separately."""
        child = copy(self)
        child._wire, child._accepted, child._warnings = wire, set(self._accepted), []
        child._stop_guessing()
        return child

    def start_turn(self) -> None:
        self._confirmed = replace(self._confirmed, affordable_output_tokens=None)
        self._stop_guessing()

    def before_request(self, request: Request) -> None:
        if request.purpose != "step":
            return
        if self._guesses and request.messages != self._guessed_messages:
            self._stop_guessing()
        if not self._has_read_history:
            self._has_read_history = True
            earlier = request.messages[: self._last_omission_index(request.messages)]
            states = self._wire.signed_states(earlier)
            self._confirm(Change({"omitted_signed_state": states}))

    def on_error(self, request: Request, error: ApiError, failure: ModelError) -> ModelError:
        """`RequestChanged` if an adaptation may fix `error`, and otherwise `failure`."""
        if failure.remedy or failure.code in (Code.PROVIDER_AUTH, Code.RATE_LIMITED):
            return failure
        if not (how := self._follow_rules(request, error) or self._try_guess(request, error)):
            return failure
        message = error.describe(self._wire.target.provider)
        return RequestChanged(Code.PROVIDER_ERROR, f"{message} nod tries again {how}.")

    def on_reply(self, request: Request, reply: Reply, attached: Sequence[Message]) -> Reply:
        """Confirm the current guess. `attached` are the messages that may hold new attachments."""
        if request.purpose != "step":
            return reply
        if guess := self._guess:
            self._confirm(guess)
        self._stop_guessing()
        sent = self._wire.attachments.sent(attached, self._confirmed)
        self._accepted.update(each.part.data for each in sent)
        if self._has_omitted_state:
            self._has_omitted_state, target = False, self._wire.target
            data = reply.native.data if reply.native else {"model": target.model}
            native = Native(provider=target.provider, data=data | {_FIRST_AFTER_OMISSION: True})
            reply = replace(reply, native=native)
        warnings, self._warnings = self._warnings, []
        return replace(reply, warnings=[*warnings, *reply.warnings])

    def _follow_rules(self, request: Request, error: ApiError) -> str | None:
        for change in rules.changes(error, request, self._wire):
            if self._is_new(change):
                self._has_omitted_state |= "omitted_signed_state" in change.fields
                self._confirm(change)
                return change.how
        return None

    def _try_guess(self, request: Request, error: ApiError) -> str | None:
        if request.purpose != "step":
            return None
        if self._guesses is None:
            found = guesses(error, request, self._wire, self._accepted)
            if not (new := list(filter(self._is_new, found))):
                return None
            self._guesses, self._guessed_messages = iter(new), request.messages
        elif error.status > 500 or error.has_too_many_tokens:
            return None  # This error is unrelated to the guess.
        self._guess = next(self._guesses, None)
        self._update_wire()
        return self._guess.how if self._guess else None

    def _is_new(self, change: Change) -> bool:
        return change.applied_to(self._confirmed) != self._confirmed

    def _confirm(self, change: Change) -> None:
        self._confirmed = change.applied_to(self._confirmed)
        self._warnings += filter(None, [change.warning])
        self._update_wire()

    def _stop_guessing(self) -> None:
        self._guess, self._guesses, self._guessed_messages = None, None, ()
        self._update_wire()

    def _update_wire(self) -> None:
        guess = self._guess
        self._wire.adaptations = guess.applied_to(self._confirmed) if guess else self._confirmed

    def _last_omission_index(self, messages: Sequence[Message]) -> int:
        """The index of the last reply whose request left out the earlier signed state."""
        marked = (
            index
            for index, each in enumerate(messages)
            if isinstance(each, AssistantMessage)
            and _FIRST_AFTER_OMISSION in self._wire.native(each)
        )
        return max(marked, default=0)
