"""Valid session updates of every kind, for the probes and the demo agent."""

import base64
import io
import wave
from pathlib import Path

from nod_conformance.core.transcript import Json
from nod_conformance.core.turn import Turn

TOOL_KINDS = ("read", "edit", "delete", "move", "search", "execute", "think", "fetch", "other")

_PNG_PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGPQSNkCAAH4AUEHYLdTAAAAAElFTkSuQmCC"
)


def text(words: str) -> Json:
    return {"type": "text", "text": words}


def update(kind: str, /, **fields: object) -> Json:
    return {"sessionUpdate": kind, **fields}


def chunk(words: str, kind: str = "agent_message_chunk", **fields: object) -> Json:
    return update(kind, content=text(words), **fields)


def tool_call(id_: str, title: str, kind: str = "other", **fields: object) -> Json:
    return update("tool_call", toolCallId=id_, title=title, kind=kind, **fields)


def tool_update(id_: str, **fields: object) -> Json:
    return update("tool_call_update", toolCallId=id_, **fields)


def tool_content(words: str) -> list[Json]:
    return [{"type": "content", "content": text(words)}]


HISTORY = (chunk("What came before?", "user_message_chunk"), chunk("This did."))

COMMANDS = update(
    "available_commands_update",
    availableCommands=[
        {"name": "again", "description": "Do it once more"},
        {"name": "find", "description": "Look for something", "input": {"hint": "what to find"}},
    ],
)


def messages(turn: Turn) -> list[Json]:
    tag = turn.vary.id("message")
    return [
        chunk("Show me what you can send.", "user_message_chunk"),
        chunk("I will start with a thought, ", "agent_thought_chunk"),
        chunk("in two chunks.", "agent_thought_chunk"),
        chunk("## Markdown\n\nSome **bold te", messageId=f"{tag}-1"),
        chunk("xt**, `code`, and Grüße, 世界 🌍.\n\n", messageId=f"{tag}-1"),
        chunk("", messageId=f"{tag}-1"),
        chunk('```python\nprint("a second message")\n```\n\n', messageId=f"{tag}-2"),
    ]


def content(turn: Turn) -> list[Json]:
    uri = _write_notes(turn.folder).as_uri()
    blocks = [
        {"type": "image", "mimeType": "image/png", "data": _PNG_PIXEL},
        {"type": "audio", "mimeType": "audio/wav", "data": _silent_wav()},
        {"type": "resource_link", "uri": uri, "name": "notes.txt", "mimeType": "text/plain"},
        {"type": "resource", "resource": {"uri": uri, "text": "one\ntwo\n"}},
        {"type": "resource", "resource": {"uri": uri, "blob": "b25lCnR3bwo="}},
        text("An annotated block.\n\n") | {"annotations": {"audience": ["user"], "priority": 0.5}},
    ]
    return [update("agent_message_chunk", content=block) for block in blocks]


def tool_calls(turn: Turn) -> list[Json]:
    tag, path = turn.vary.id("call"), str(_write_notes(turn.folder))
    change = {"type": "diff", "path": path, "oldText": "one\ntwo\n", "newText": "one\n2\n"}
    creation = {"type": "diff", "path": f"{path}.new", "oldText": None, "newText": "new\n"}
    updates = []
    for kind in TOOL_KINDS:
        id_ = f"{tag}-{kind}"
        result = [change, creation] if kind == "edit" else tool_content(f"The result of {kind}.")
        updates += [
            tool_call(id_, f"A call of kind {kind}", kind, rawInput={"path": path}),
            tool_update(id_, status="in_progress", locations=[{"path": path, "line": 2}]),
            tool_update(id_, status="completed", content=result, rawOutput={"ok": True}),
        ]
    bare = update("tool_call", toolCallId=f"{tag}-bare", title="A call that fails")
    failure = tool_update(f"{tag}-bare", status="failed", content=tool_content("It did."))
    return [*updates, bare, failure]


def plan() -> list[Json]:
    return [
        update("plan", entries=_entries("in_progress", "pending", "pending")),
        update("plan", entries=_entries("completed", "in_progress")),
    ]


def named_plans(turn: Turn) -> list[Json]:
    tag = turn.vary.id("plan")
    draft = {"type": "markdown", "planId": f"{tag}-draft", "content": "# Draft\n\n1. Look\n2. Act"}
    entries = _entries("completed", "pending")
    return [
        update("plan_update", plan=draft),
        update("plan_update", plan={"type": "items", "planId": f"{tag}-steps", "entries": entries}),
        update("plan_removed", planId=f"{tag}-draft"),
    ]


def usage() -> list[Json]:
    return [
        update("usage_update", used=1200, size=200_000),
        update("usage_update", used=53_000, size=200_000, cost={"amount": 0.04, "currency": "EUR"}),
    ]


def session_info() -> list[Json]:
    return [
        update("session_info_update", title="A first title", updatedAt="2026-01-01T12:00:00Z"),
        update("session_info_update", title=None),
        update("session_info_update", title="A scripted session"),
    ]


def notices() -> list[Json]:
    return [
        update("notice", severity=level, title=f"A scripted {level}", description="Ignore it.")
        for level in ("info", "warning", "error")
    ]


def compaction(turn: Turn) -> list[Json]:
    tag = turn.vary.id("compaction")
    return [
        update("compaction_update", compactionId=tag, status="in_progress"),
        chunk("So far, the agent has shown updates.", "compaction_summary_chunk", compactionId=tag),
        update("compaction_update", compactionId=tag, status="completed"),
    ]


def subagent(child: str, state: str = "running") -> Json:
    return update("subagent_update", sessionId=child, title="Scout", state={"state": state})


def _entries(*statuses: str) -> list[Json]:
    steps = [("Look", "high"), ("Act", "medium"), ("Tidy up", "low")]
    return [
        {"content": words, "priority": priority, "status": status}
        for (words, priority), status in zip(steps, statuses, strict=False)
    ]


def _write_notes(folder: Path) -> Path:
    (folder / "notes.txt").write_bytes(b"one\ntwo\n")
    return folder / "notes.txt"


def _silent_wav() -> str:
    with wave.open(data := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(160))
    return base64.b64encode(data.getvalue()).decode()
