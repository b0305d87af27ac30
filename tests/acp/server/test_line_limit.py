"""No line that nod sends passes 8 MiB, live or in a replay."""

import json

import pytest

from nod.acp.server.line_limit import within_limit
from nod.rpc import MAX_LINE_BYTES
from nod_protocol.acp import v1
from tests.support.world import call

LONG = "漢字字" * 1_000_000


def longest_line(client):
    lines = (json.dumps(each, ensure_ascii=False, separators=(",", ":")) for each in client.seen)
    return max(len(line.encode()) for line in lines)


def live_and_replayed(world, *steps, prompt="go"):
    world.settings(limits={"window": 100_000_000})
    world.script(*steps)
    live = world.session()
    assert live.prompt(prompt) == "end_turn"
    live.close()
    (replayed := world.connect()).load(live.session)
    assert max(longest_line(live), longest_line(replayed)) < MAX_LINE_BYTES
    return live, replayed


def test_a_long_reply_and_its_reasoning_arrive_whole_in_pieces(world):
    thought = "\x01" * 1_500_000
    for client in live_and_replayed(world, {"text": LONG, "reasoning": thought}):
        assert client.text() == LONG
        assert client.text("agent_thought_chunk") == thought
        assert len({each["messageId"] for each in client.updates("agent_message_chunk")}) == 1


def test_a_long_write_is_asked_about_and_done_and_a_long_command_is_not_approved_unseen(world):
    write = call("write", file_path="long.txt", content=LONG)
    live, replayed = live_and_replayed(world, write, call("bash", command=f": {LONG}"), "Done.")
    assert (world.workspace / "long.txt").read_text() == LONG
    assert len(live.received("session/request_permission")) == 1
    assert [each["status"] for each in replayed.calls()] == ["completed", "failed"]


TEXT = {"type": "text", "text": LONG}
IMAGE = {"type": "image", "mimeType": "image/png", "data": "A" * MAX_LINE_BYTES}
ENTRY = {"content": LONG[:40_000], "priority": "low", "status": "pending"}
CALL = {"sessionUpdate": "tool_call_update", "toolCallId": "a", "status": "completed"}


@pytest.mark.parametrize(
    "update",
    [
        {"sessionUpdate": "user_message_chunk", "content": IMAGE},
        {"sessionUpdate": "plan", "entries": [ENTRY] * 100},
        {**CALL, "content": [{"type": "content", "content": TEXT}]},
        {**CALL, "content": [{"type": "diff", "path": "/a", "newText": LONG[:99_000]}] * 99},
        {**CALL, "rawOutput": {LONG: 1}},
    ],
    ids=["image", "plan", "result", "diffs", "details"],
)
def test_any_other_update_is_cut_and_stays_valid(update):
    whole = v1.SessionNotification.model_validate({"sessionId": "s", "update": update})
    [cut] = within_limit(whole)
    assert len(json.dumps(cut, ensure_ascii=False).encode()) < MAX_LINE_BYTES
    assert type(v1.SessionNotification.model_validate(cut).update) is type(whole.update)
    assert cut["update"].get("status") == update.get("status")
