"""Valid ACP v2 updates, of the kinds that differ from version 1."""

import base64
from collections.abc import Sequence

from nod_conformance.clients.v1 import samples as v1
from nod_conformance.clients.v1.samples import chunk, text, tool_content, tool_update, update
from nod_conformance.core.transcript import Json
from nod_conformance.core.turn import Turn

CANCELLABLE: Json = {"cancel": {}}
REPLAY_COMPLETE = update("replay_complete")


def state(name: str, background: Sequence[Json] = (), **fields: object) -> Json:
    return update("state_update", state=name, background=list(background), **fields)


def message(kind: str, id_: str, *words: str) -> Json:
    return update(kind, messageId=id_, content=[text(each) for each in words])


def commands(descriptions: dict[str, str]) -> Json:
    listed = [{"type": "command", "name": n, "description": d} for n, d in descriptions.items()]
    return update("available_commands_update", availableCommands=listed)


def terminal(id_: str, **fields: object) -> Json:
    return update("terminal_update", terminalId=id_, **fields)


def terminal_output(id_: str, data: bytes) -> Json:
    return update("terminal_output_chunk", terminalId=id_, data=base64.b64encode(data).decode())


COMMANDS = commands({"again": "Do it once more"})

HISTORY = (
    message("user_message", "past-1", "What came before?"),
    message("agent_thought", "past-2", "I will look."),
    tool_update("past-call", title="Look", status="completed", content=tool_content("A note.")),
    terminal("past-terminal", command="true", output={"data": "b2sK"}, exitStatus={"exitCode": 0}),
    message("agent_message", "past-3"),
    chunk("This ", messageId="past-3"),
    chunk("did.", messageId="past-3"),
)


def messages(turn: Turn) -> list[Json]:
    """Each kind of message is streamed, cleared, replaced, kept and added to."""
    updates = []
    for kind in ("agent_thought", "agent_message", "user_message"):
        id_ = turn.vary.id("message")
        updates += [
            chunk("If you can read this, a patch was lost.", f"{kind}_chunk", messageId=id_),
            update(kind, messageId=id_, content=None),
            message(kind, id_, "A patched message: some **bold te"),
            update(kind, messageId=id_, _meta={"example.org/note": 1}),
            chunk("xt**, `code`, and Grüße, 世界 🌍.\n\n", f"{kind}_chunk", messageId=id_),
        ]
    return updates


def content(turn: Turn) -> list[Json]:
    id_ = turn.vary.id("message")
    return [each | {"messageId": id_} for each in v1.content(turn)]


def tool_calls(turn: Turn) -> list[Json]:
    """A call of each kind, which is streamed to, paused, cleared and ended."""
    updates, path = [], str(turn.folder / "notes.txt")
    for kind in v1.TOOL_KINDS:
        id_, (streamed,) = turn.vary.id("call"), tool_content("Part of the result.")
        ending = turn.vary.random.choice(("completed", "failed", "cancelled"))
        updates += [
            tool_update(id_, title=f"A call of kind {kind}", kind=kind, rawInput={"path": path}),
            tool_update(id_, status="in_progress", locations=[{"path": path, "line": 2}]),
            update("tool_call_content_chunk", toolCallId=id_, content=streamed),
            tool_update(id_, status="paused", content=None, locations=None, rawInput=None),
            tool_update(id_, status=ending, content=tool_content(f"The result of {kind}.")),
        ]
    return updates


def diffs(turn: Turn) -> list[Json]:
    """A diff with a patch, one whose patch is null, and one with none."""
    old, new = str(turn.folder / "old.txt"), str(turn.folder / "new.txt")
    lines = f"diff --git {old} {old}\n--- {old}\n+++ {old}\n@@ -1 +1 @@\n-one\n+1\n"
    patch = {"format": "git_patch", "text": lines}
    shapes: list[Json] = [
        {"changes": [{"operation": "modify", "path": old}], "patch": patch},
        {"changes": [{"operation": "move", "oldPath": old, "path": new}], "patch": None},
        {"changes": [{"operation": "delete", "path": new, "fileType": "binary"}]},
    ]
    shown = [{"type": "diff", **shape} for shape in shapes]
    id_ = turn.vary.id("call")
    return [tool_update(id_, title="Edit", kind="edit", status="completed", content=shown)]


def terminals(turn: Turn) -> list[Json]:
    """A terminal that is named before it exists, and whose chunks split a character."""
    id_, call = turn.vary.id("terminal"), turn.vary.id("call")
    data = "\x1b[32m3 2 1 🌍\x1b[0m\r\n".encode()
    anchor = [{"type": "terminal", "terminalId": id_}]
    return [
        tool_update(call, title="Count", kind="execute", status="in_progress", content=anchor),
        terminal_output(id_, b"If you can read this, a snapshot was merged.\r\n"),
        terminal(id_, command="count", cwd=str(turn.folder), output={"data": ""}),
        *(terminal_output(id_, part) for part in (data[:2], data[2:13], data[13:])),
        state("running", [{"type": "terminal", "terminalId": id_}]),
        terminal(id_, exitStatus={"exitCode": 0}),
        state("running"),
        tool_update(call, status="completed"),
    ]


def usage() -> list[Json]:
    return [*v1.usage(), update("usage_update", used=54_000), update("usage_update", cost=None)]


def unknown_values(turn: Turn) -> list[Json]:
    """A custom value in each open union that an update has."""
    odd, call = {"type": "_nod_sample", "value": 1}, turn.vary.id("call")
    return [
        update("_nod_sample", value=1),
        update("agent_message", messageId=turn.vary.id("message"), content=[odd]),
        tool_update(call, title="Odd", kind="_nod_kind", status="_nod_status", content=[odd]),
        tool_update(call, status="completed"),
        update("plan_update", plan=odd | {"planId": turn.vary.id("plan")}),
        update("notice", severity="_nod_severity", title="Ignore this."),
    ]
