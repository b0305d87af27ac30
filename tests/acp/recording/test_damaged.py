"""However a recording is damaged, its replay ends, answers each request and runs no command."""

import json
import math

import anyio
from hypothesis import given
from hypothesis import strategies as st

from nod.acp.recording.exchanges import read_exchanges
from nod.acp.recording.file import read_recording
from nod.acp.recording.guard import Guard
from nod.acp.recording.json_walk import objects
from nod.acp.recording.player import Player
from nod.acp.recording.replay import Replay
from nod.acp.recording.report import Report
from nod.rpc.outbox import Outbox
from tests.acp.recording import scripts as s

LINES = s.turn(
    s.update("state_update", state="running"),
    s.update("subagent_update", sessionId="child"),
    s.says("a", "child"),
    *s.asks_permission(),
    s.agent(method="$/cancel_request", params={"requestId": "asked"}),
    *s.asks("terminal/create", {"terminalId": "t"}, command="true"),
    *s.asks("fs/write_text_file", {}, path=f"{s.FOLDER}/../a", content=""),
    *s.asks("elicitation/create", {}, mode="form", requestId="c"),
    s.prompts("d"),
    s.agent(id="d", result={"messageId": "m"}),
    s.client(method="$/cancel_request", params={"requestId": "c"}),
    s.client(method="session/cancel", params={"sessionId": "s"}),
    s.update("state_update", state="idle"),
)
ODD = [None, True, 2, "", "s", "c", "asked", "/", "session/prompt", [], [[]], {}, {"a": {}}]
CAPABLE = {"terminal": True, "fs": {"writeTextFile": True}, "elicitation": {"form": {}}}


async def played(path, calls):
    to_replay, incoming = anyio.create_memory_object_stream(math.inf)
    outgoing, heard = anyio.create_memory_object_stream(math.inf)
    with to_replay, incoming, outgoing, heard, anyio.fail_after(60):
        to_replay.send_nowait("".join(f"{json.dumps(each)}\n" for each in calls).encode())
        to_replay.close()
        replay = Replay(Outbox(outgoing), Guard(), Report(path, None), 60, 60)
        await Player(read_exchanges(read_recording(path)), replay).run(incoming)
        outgoing.close()
        return [json.loads(line) async for chunk in heard for line in chunk.splitlines()]


@given(random=st.randoms(use_true_random=False))
def test_a_damaged_recording_leaves_the_client_safe_and_answered(tmp_path_factory, random):
    lines = json.loads(json.dumps(LINES))
    calls = [it["message"] for it in LINES if it["sender"] == "client"]
    calls = [each for each in json.loads(json.dumps(calls)) if "method" in each]
    calls[0]["params"] |= {"protocolVersion": 2, "clientCapabilities": CAPABLE}
    for _ in range(random.randint(0, 6)):
        line = lines.pop(random.randrange(len(lines)))
        holder = random.choice([each for each in objects(line["message"]) if each])
        if random.random() < 0.7:
            holder[random.choice(list(holder))] = json.loads(json.dumps(random.choice(ODD)))
        lines.insert(random.randint(0, len(lines)), line)
    path = s.save(tmp_path_factory.getbasetemp() / "damaged.jsonl", lines)

    sent = anyio.run(played, path, calls[: random.choice([-2, None])])

    assert sorted(each["id"] for each in sent if "method" not in each) == ["a", "b", "c", "d"]
    assert not {each.get("method") for each in sent} & {"terminal/create", "fs/write_text_file"}
