"""A replay shows what the client saw live, plus its own prompts."""

import json
import tempfile
from contextlib import suppress

import anyio
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import nod
from nod.providers import ModelError
from nod.testing import RecordingClient, connect
from nod_protocol import RpcError
from nod_protocol.acp import v1
from tests.support.models import FunctionModel
from tests.support.world import call

OFFERS = v1.ClientCapabilities.model_validate({"session": {"compaction": {}, "notices": {}}})


@nod.tool(parallel=True, kind="read")
async def say(text: str, call: nod.Call) -> str:
    await call.show("running")
    return text


@nod.tool(sensitive=True)
async def risky() -> str:
    return "ran"


TEXT = st.text(max_size=20) | st.just("long " * 400)
CALL = st.one_of(
    st.builds(lambda text: call("say", text=text), TEXT),
    st.sampled_from(
        [
            call("risky"),
            call("nope"),
            call("say", text=5),
            call("todo_write", todos=[{"content": "a", "status": "pending"}]),
            call("create_goal", objective="Go on", max_rounds=2),
        ]
    ),
)
USAGE = st.fixed_dictionaries({"input_tokens": st.integers(0, 4000)})
STEP = st.one_of(
    st.fixed_dictionaries({"text": TEXT, "calls": st.lists(CALL, max_size=3), "usage": USAGE}),
    st.sampled_from(["cancel", "fail", "overflow"]),
)
PROMPT = st.lists(
    st.sampled_from(
        [
            v1.TextContent(text="hello"),
            v1.TextContent(text="wörld\n"),
            v1.ImageContent(data="AAAA", mime_type="image/png"),
            v1.ResourceLink(uri="file:///a", name="a"),
            v1.EmbeddedResource(resource=v1.TextResourceContents(uri="u", text="t")),
            v1.EmbeddedResource(resource=v1.BlobResourceContents(uri="u", blob="AAAA")),
        ]
    ),
    min_size=1,
    max_size=3,
)


def screen(updates):
    """What an editor shows in the end: chunks joined, and each card as it was left."""
    items, latest = {}, {}
    for index, update in enumerate(json.loads(each.model_dump_json()) for each in updates):
        kind = update.pop("sessionUpdate")
        if kind in ("agent_message_chunk", "agent_thought_chunk"):
            key = kind, update["messageId"]
            items[key] = items.get(key, "") + update["content"]["text"]
        elif id_ := update.get("toolCallId") or update.get("compactionId"):
            items.setdefault(id_, {}).update(update)
        elif kind == "user_message_chunk":
            items[index] = update["content"]
        elif kind in ("session_info_update", "usage_update"):
            latest[kind] = update
        elif kind not in ("available_commands_update", "notice"):  # Neither is history.
            items[index] = update
    return [*items.values(), latest]


@settings(max_examples=60, phases=[Phase.generate])  # Shrinking whole sessions is too slow.
@given(
    st.lists(PROMPT, min_size=1, max_size=4),
    st.lists(STEP, min_size=2, max_size=14),
    st.sampled_from(["allow_once", "reject_once", "reject_always"]),  # The last one cancels.
)
async def test_a_replay_equals_what_was_seen_live(prompts, steps, answer):
    queue = iter(steps)

    async def cancel():
        await remote.cancel(v1.CancelNotification(session_id=session))
        await anyio.sleep_forever()

    def decide(request):
        step = next(queue, "The end.") if request.purpose == "step" else "A summary."
        special = {
            "cancel": {"text": "Cut sh", "then": cancel},
            "fail": ModelError("PROVIDER_ERROR", "Down."),
            "overflow": ModelError("CONTEXT_LENGTH", "Too long."),
        }
        return special.get(step, step) if isinstance(step, str) else step

    options = {"store": nod.MemoryStore(), "home": None, "preset": nod.Preset(only=["planning"])}
    options |= {"model": FunctionModel(decide, context_window=3000), "tools": [say, risky]}
    live, replayed = RecordingClient(answer), RecordingClient()
    where = {"cwd": tempfile.gettempdir(), "mcp_servers": []}

    async with connect(nod.Agent(**options), live, capabilities=OFFERS) as remote:
        session = (await remote.new_session(v1.NewSessionRequest(**where))).session_id
        for prompt in prompts:
            live.updates += [v1.UserMessageChunk(content=block) for block in prompt]
            with suppress(RpcError):
                await remote.prompt(v1.PromptRequest(session_id=session, prompt=prompt))
    async with connect(nod.Agent(**options), replayed, capabilities=OFFERS) as remote:
        await remote.load_session(v1.LoadSessionRequest(session_id=session, **where))

    assert screen(replayed.updates) == screen(live.updates)


def test_2000_steps_on_a_small_window_go_through_many_summaries_and_all_replay(world):
    world.write("a.txt", "line of text\n" * 30)
    reads = (call("read", file_path="a.txt", limit=30 + n) for n in range(2000))  # None repeats.
    steps = [{"text": f"{n},", "calls": [read]} for n, read in enumerate(reads)]
    world.script(*steps, "done")
    client = world.session("--context-limit", "8000", "--preset", "minimal", "acp")
    assert client.prompt() == "end_turn"
    client.close()
    summaries = [
        each for each in world.record(client.session, "user/message") if "supersedes" in each
    ]
    assert len(summaries) > 50

    again = world.connect()
    again.load(client.session)
    assert again.text() == "".join(f"{n}," for n in range(2000)) + "done"
    assert [each["status"] for each in again.calls()] == ["completed"] * 2000
    assert again.text("user_message_chunk") == "go"
