"""The JSON form of events, which `schemas/record/events.json` describes."""

from typing import Any, assert_never

from nod.base import json_text
from nod.base.events import CallOutput, ChildEvent, Event, ReasoningDelta, TextDelta
from nod_protocol import record
from nod_protocol.record import ApprovalRequest, Entry, Envelope


def event_json(event: Event) -> dict[str, Any]:
    """An event as plain JSON values, ready for `json.dumps`. Its `type` says which it is."""
    value: dict[str, Any] = json_text.loads(json_text.dumps(_as_model(event)))
    return value


def _as_model(event: Event) -> record.EventJson:
    match event:
        case TextDelta():
            return record.TextDeltaJson(text=event.text)
        case ReasoningDelta():
            return record.ReasoningDeltaJson(text=event.text)
        case CallOutput():
            return record.CallOutputJson(call_id=event.call_id, text=event.text)
        case ApprovalRequest():
            return record.ApprovalRequestJson(request=event)
        case ChildEvent():
            return record.ChildEventJson(session_id=event.session_id, event=_as_model(event.event))
        case Entry(data=data):
            return record.EntryJson(
                seq=event.seq,
                time=event.time,
                kind=event.kind,
                version=event.version if event.version > 1 else None,
                # An entry of an unknown kind holds its whole line.
                data=data.data if isinstance(data, Envelope) else data.model_dump(mode="json"),
            )
        case _:
            assert_never(event)
