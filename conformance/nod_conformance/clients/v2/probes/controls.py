"""Probes of cancelling one tool call, terminal or child.

This is where patches by id show on the wire: the agent patches what each item advertises, asks the
user to cancel all that can be cancelled, and sees which items the client names.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from nod_conformance.clients.v1.samples import update
from nod_conformance.clients.v2.samples import CANCELLABLE
from nod_conformance.core.probe import Probe
from nod_conformance.core.transcript import Json, Line
from nod_conformance.core.turn import Failure, NotExercised, Turn, expect

_STRAGGLER_SECONDS = 0.3


@dataclass(frozen=True)
class _Kind:
    area: str
    update: str
    id_field: str
    method: str
    label: str
    """The field that a user sees."""
    live: Json
    ended: Json

    def patch(self, id_: str, **fields: object) -> Json:
        return update(self.update, **{self.id_field: id_}, **fields)


_KINDS = (
    _Kind(
        *("tool", "tool_call_update", "toolCallId", "tool_call/cancel", "title"),
        live={"status": "in_progress"},
        ended={"status": "cancelled"},
    ),
    _Kind(
        *("terminal", "terminal_update", "terminalId", "terminal/cancel", "command"),
        live={},
        ended={"exitStatus": {"signal": "SIGTERM"}},
    ),
    _Kind(
        *("subagent", "subagent_update", "sessionId", "session/cancel", "title"),
        live={"state": {"state": "running"}},
        ended={"state": {"state": "idle", "stopReason": "cancelled"}},
    ),
)

# Each item's patch. All but `never` are announced as cancellable.
_PATCHES: dict[str, Json] = {
    "kept": {"_meta": {"example.org/note": 1}},
    "cleared": {"capabilities": None},
    "replaced": {"capabilities": {}},
    "never": {"_meta": {"example.org/note": 1}},
}
_CANCELLABLE_ROLES = {"first", "kept", "last"}

_Roles = dict[str, str]
"""The role of each item, by its id."""


def _announce(turn: Turn, kind: _Kind) -> _Roles:
    order = ["first", *turn.vary.shuffled(_PATCHES), "last"]
    roles = {turn.vary.id(kind.area): role for role in order}
    for number, (id_, role) in enumerate(roles.items(), 1):
        offer = {} if role == "never" else {"capabilities": CANCELLABLE}
        turn.update(kind.patch(id_, **{kind.label: f"{kind.area} {number}"}, **kind.live, **offer))
    turn.update(*(kind.patch(id_, **_PATCHES[r]) for id_, r in roles.items() if r in _PATCHES))
    return roles


def _cancels(turn: Turn, kind: _Kind, roles: _Roles) -> dict[str, Line]:
    """The client's cancels, by the role of the item. One that names no item is as `never`."""
    calls = [
        call for call in turn.transcript.calls(kind.method) if call.number > turn.prompt.number
    ]
    named = [(str(call.params.get(kind.id_field)), call) for call in calls]
    return {roles.get(id_, "never"): call for id_, call in named if id_ != turn.session_id}


async def _ask_to_cancel(turn: Turn) -> tuple[dict[str, _Roles], int]:
    """Gives the items of each kind, and the line at which the evidence starts."""
    await turn.require_responsive()
    items = {kind.area: _announce(turn, kind) for kind in _KINDS}
    with suppress(Failure):
        await turn.settle()
        words = "**Cancel each call, terminal and subagent that offers it.** Then press stop."
        turn.say(words, cue="cancel-items")

        def is_done() -> object:
            roles = (_cancels(turn, kind, items[kind.area]).keys() for kind in _KINDS)
            return turn.agent.cancel_call(turn.prompt) or all(
                r >= _CANCELLABLE_ROLES for r in roles
            )

        await turn.connection.wait_for(is_done, turn.harness.user_patience)
        await turn.connection.wait_for(bool, _STRAGGLER_SECONDS)
        await turn.sync()
    for kind in _KINDS:
        turn.update(*(kind.patch(id_, capabilities=None, **kind.ended) for id_ in items[kind.area]))
    return items, turn.evidence_from


_Check = Callable[[dict[str, Line]], None]


async def _probe(kind: _Kind, check: _Check, turn: Turn) -> None:
    """All the probes share one round of cancelling."""
    items, turn.evidence_from = await turn.once(_ask_to_cancel)
    if not (cancels := _cancels(turn, kind, items[kind.area])):
        raise NotExercised(f"The client sent no {kind.method} for an item.")
    check(cancels)


def _only_advertised(cancels: dict[str, Line]) -> None:
    if call := cancels.get("never"):
        raise Failure(f"This never advertised `cancel`: {call.params}")


def _not_revoked(cancels: dict[str, Line]) -> None:
    for role, how in [("cleared", "cleared by null"), ("replaced", "replaced by {}")]:
        if call := cancels.get(role):
            raise Failure(f"The capabilities of this were {how}: {call.params}")
    if not cancels.keys() >= {"first", "last"}:
        raise NotExercised("The client did not cancel all that it could.")


def _kept(cancels: dict[str, Line]) -> None:
    if "kept" not in cancels and not cancels.keys() >= {"first", "last"}:
        raise NotExercised("The client did not cancel all that it could.")
    expect("kept" in cancels, "It cancelled all but the item whose patch left `capabilities` out.")


_CHECKS = {"advertised": _only_advertised, "revoked": _not_revoked, "kept": _kept}

probes = [
    Probe(f"{kind.area}-cancel-{name}", partial(_probe, kind, check))
    for kind in _KINDS
    for name, check in _CHECKS.items()
]
