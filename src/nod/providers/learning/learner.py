"""Keeps one model's adaptations, and changes them when its server refuses a request."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace

from nod.providers.learning import rules
from nod.providers.learning.change import Change
from nod.providers.learning.guesses import guesses
from nod.providers.learning.known import QUIRKS
from nod.providers.model import ModelError, Reply, Request, RequestChanged
from nod.providers.refusals import Refusal
from nod.providers.wires import Wire
from nod_protocol.record import AssistantMessage, Code, Message, Native

_FIRST_AFTER_OMISSION = "omits_earlier"
"""In a reply's `Native`: its request held none of the signed state that came before it.

A signature covers all that the model had read. So the refused state must stay out when the session
is opened again, or the state that came after it would be refused as well.
"""


class Learner:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._settled = wire.adaptations
        self._guess: Change | None = None
        self._guesses: Iterator[Change] | None = None
        self._guessed_for: Sequence[Message] = ()
        self._accepted: set[str] = set()
        self._warnings: list[str] = []
        self._has_read_history = self._has_omitted_state = False
        for quirk in QUIRKS:
            if quirk.model and re.search(quirk.model, wire.target.full_id):
                self._settle(quirk)

    def for_child(self, wire: Wire) -> "Learner":
        """With all that this one has learned, which each then adds to alone."""
        child = copy(self)
        child._wire, child._accepted, child._warnings = wire, set(self._accepted), []
        child._stop_guessing()
        return child

    def start_turn(self) -> None:
        self._settled = replace(self._settled, affordable_output_tokens=None)
        self._stop_guessing()

    def before(self, request: Request) -> None:
        if request.purpose != "step":
            return
        if self._guesses and request.messages != self._guessed_for:
            self._stop_guessing()
        if not self._has_read_history:
            self._has_read_history = True
            states = self._wire.signed_states(request.messages[: self._omission(request.messages)])
            self._settle(Change({"omitted_signed_state": states}))

    def refused(self, request: Request, refusal: Refusal, error: ModelError) -> ModelError:
        """`error` is what the refusal means if nothing can be changed."""
        if error.remedy or error.code in (Code.PROVIDER_AUTH, Code.RATE_LIMITED):
            return error
        if not (how := self._follow_rules(request, refusal) or self._try_guess(request, refusal)):
            return error
        said = refusal.said(self._wire.target.provider)
        return RequestChanged(Code.PROVIDER_ERROR, f"{said} nod tries again {how}.")

    def replied(self, request: Request, reply: Reply, attached: Sequence[Message]) -> Reply:
        """`attached` are the messages whose attachments may not have been sent before."""
        if request.purpose != "step":
            return reply
        if guess := self._guess:
            self._settle(guess)
        self._stop_guessing()
        sent = self._wire.attachments.sent(attached, self._settled)
        self._accepted.update(each.part.data for each in sent)
        if self._has_omitted_state:
            self._has_omitted_state, target = False, self._wire.target
            data = reply.native.data if reply.native else {"model": target.model}
            native = Native(provider=target.provider, data=data | {_FIRST_AFTER_OMISSION: True})
            reply = replace(reply, native=native)
        warnings, self._warnings = self._warnings, []
        return replace(reply, warnings=[*warnings, *reply.warnings])

    def _follow_rules(self, request: Request, refusal: Refusal) -> str | None:
        for change in rules.changes(refusal, request, self._wire):
            if self._is_new(change):
                self._has_omitted_state |= "omitted_signed_state" in change.fields
                self._settle(change)
                return change.how
        return None

    def _try_guess(self, request: Request, refusal: Refusal) -> str | None:
        if request.purpose != "step":
            return None
        if self._guesses is None:
            found = guesses(refusal, request, self._wire, self._accepted)
            if not (new := list(filter(self._is_new, found))):
                return None
            self._guesses, self._guessed_for = iter(new), request.messages
        elif refusal.status > 500 or refusal.has_too_many_tokens:
            return None  # That says nothing of the guess.
        self._guess = next(self._guesses, None)
        self._update_wire()
        return self._guess.how if self._guess else None

    def _is_new(self, change: Change) -> bool:
        return change.applied_to(self._settled) != self._settled

    def _settle(self, change: Change) -> None:
        self._settled = change.applied_to(self._settled)
        self._warnings += filter(None, [change.warning])
        self._update_wire()

    def _stop_guessing(self) -> None:
        self._guess, self._guesses, self._guessed_for = None, None, ()
        self._update_wire()

    def _update_wire(self) -> None:
        guess = self._guess
        self._wire.adaptations = guess.applied_to(self._settled) if guess else self._settled

    def _omission(self, messages: Sequence[Message]) -> int:
        """How many messages came before the last time that signed state was left out."""
        marked = (
            index
            for index, each in enumerate(messages)
            if isinstance(each, AssistantMessage)
            and _FIRST_AFTER_OMISSION in self._wire.native(each)
        )
        return max(marked, default=0)
