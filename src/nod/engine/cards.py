"""Gives each requested call an id of its own and a card to be shown by."""

import re
from collections.abc import Sequence
from itertools import chain, count
from typing import Any

from nod import untrusted
from nod.engine.context import SessionContext
from nod.record import Progress
from nod_protocol.record import Card, RequestedCall
from nod_protocol.tools import ToolSpec

_LONGEST_TITLE = 200


def prepare_calls(session: SessionContext, calls: Sequence[RequestedCall]) -> list[RequestedCall]:
    used = session.fold(Progress).call_ids
    prepared: dict[str, RequestedCall] = {}
    for index, call in enumerate(calls):
        own = (f"nod_{len(session.record.entries)}_{n}" for n in count(index))
        id_ = next(
            it for it in chain([call.id], own) if it and it not in used and it not in prepared
        )
        try:
            arguments = parse_arguments(call.arguments)
        except ValueError:
            arguments = {}
        tool = session.tools.get(call.name)
        shown = card(session, tool.spec, arguments) if tool else None
        prepared[id_] = RequestedCall(id=id_, name=call.name, arguments=call.arguments, card=shown)
    return list(prepared.values())


def parse_arguments(text: str) -> dict[str, Any]:
    """Raises ValueError for anything but a JSON object. Some models write nothing for `{}`."""
    try:
        arguments = untrusted.loads(text.encode(errors="replace")) if text.strip() else {}
        if len(text) > 2 * untrusted.MOST_RECORDED_DEPTH:
            untrusted.require_shallow(arguments)
    except untrusted.PastLimit as excess:
        raise ValueError(f"the JSON {excess}") from None
    if not isinstance(arguments, dict):
        raise ValueError("the JSON is not an object")
    return arguments


def card(session: SessionContext, spec: ToolSpec[Any, Any], arguments: dict[str, Any]) -> Card:
    """The arguments may not have been validated yet."""
    filled = re.sub(r"{(\w+)}", lambda name: str(arguments.get(name[1], "")), spec.title or "")
    title = " ".join(filled.split()).removesuffix(":") or spec.name
    if len(title) > _LONGEST_TITLE:
        title = title[: _LONGEST_TITLE - 1] + "…"
    where = arguments.get(spec.location or "")
    is_path = isinstance(where, str) and where and "\0" not in where
    path = str(session.workspace.absolute(str(where))) if is_path else None
    return Card(title=title, kind=spec.kind, path=path)
