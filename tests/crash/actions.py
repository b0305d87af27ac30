"""Tells from the records what a victim was doing when it was killed. Often it is several things."""

from nod.engine.steering import Steering
from nod.record import TurnProgress

_BY_TOOL = {
    "bash": "command",
    "run_code": "program",
    "subagent": "subagent",
    "workflow": "workflow",
    "read": "file tool",
    "write": "file tool",
}


def actions_in(records, session_id, *, is_confined):
    entries = records.get(session_id, ())
    progress = _fold(TurnProgress(), entries)
    if not progress.in_turn:
        return set()
    tools = {call.request.name for call in progress.calls.values() if call.started}
    actions = {_BY_TOOL.get(name, "team tool") for name in tools}
    members = {each.data.session_id for each in entries if each.kind == "team/member"}
    states = {
        "model request": progress.in_step and not progress.calls,
        "call about to start": progress.unstarted_calls and not (tools or progress.is_waiting),
        "waiting approval": progress.deferred,
        "unread steering": _fold(Steering(), entries).is_unread,
        "confined command": is_confined and "command" in actions,
        "teammate": members.intersection(progress.children),
    }
    actions |= {name for name, holds in states.items() if holds}
    for child in progress.children:
        actions |= actions_in(records, child, is_confined=is_confined)
    return actions


def _fold(state, entries):
    for entry in entries:
        state.apply(entry)
    return state
