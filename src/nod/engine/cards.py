"""Gives each requested call an id of its own and a card to be shown by."""

from collections.abc import Sequence
from itertools import chain, count
from typing import Any

from nod.engine.call_repair import repair_call
from nod.engine.session import EngineSession
from nod.record import TurnProgress
from nod.record.calls import parse_arguments
from nod_protocol.record import Card, RequestedCall
from nod_protocol.tools import ToolSpec
from nod_protocol.tools.tool import TITLE_ARGUMENT

_MAX_TITLE_CHARACTERS = 200


def prepare_calls(
    session: EngineSession, calls: Sequence[RequestedCall], *, inner: bool = False
) -> list[RequestedCall]:
    """A model's calls are repaired. A program's, which are `inner`, stand as they are."""
    used = session.fold(TurnProgress).call_ids
    prepared: dict[str, RequestedCall] = {}
    for index, call in enumerate(calls):
        own = (f"nod_{len(session.record.entries)}_{n}" for n in count(index))
        id_ = next(
            it for it in chain([call.id], own) if it and it not in used and it not in prepared
        )
        repaired = None if inner else repair_call(call, session.registry.tools)
        tool = session.registry.tools.get((repaired or call).name)
        arguments = repaired.arguments if repaired else _given(call)
        shown = card(session, tool.spec, arguments) if tool else None
        prepared[id_] = RequestedCall(
            id=id_, name=call.name, arguments=call.arguments, repaired=repaired, card=shown
        )
    return list(prepared.values())


def _given(call: RequestedCall) -> dict[str, Any]:
    try:
        return parse_arguments(call.arguments)
    except ValueError:
        return {}


def card(session: EngineSession, spec: ToolSpec[Any, Any], arguments: dict[str, Any]) -> Card:
    """The arguments may not have been validated yet."""
    filled = TITLE_ARGUMENT.sub(lambda name: str(arguments.get(name[1], "")), spec.title or "")
    title = " ".join(filled.split()).removesuffix(":") or spec.name
    if len(title) > _MAX_TITLE_CHARACTERS:
        title = title[: _MAX_TITLE_CHARACTERS - 1] + "…"
    where = arguments.get(spec.location or "")
    is_path = isinstance(where, str) and where and "\0" not in where
    path = str(session.workspace.absolute(str(where))) if is_path else None
    return Card(title=title, kind=spec.kind, path=path)
