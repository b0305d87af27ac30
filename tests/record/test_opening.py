"""Opening a record, whatever state its file is in."""

import json

import pytest

import nod
from nod.base.errors import RecordError, SessionBusy, SessionNotFound
from nod.record import Codec, MemoryStore
from nod_protocol.record import Opening, ToolOffer, ToolResult
from tests.support.models import FunctionModel, codes, facts
from tests.support.world import call

ran = []


@nod.tool(parallel=True)
def note(text: str) -> str:
    ran.append(text)
    return text


@pytest.fixture
async def saved(world):
    """The id and the file of a finished session."""
    steps = [[call("note", text="é😀"), call("note", text="b")], "done"]
    async with world.agent(*steps, tools=[note], preset="minimal") as agent:
        session = await agent.new_session()
        await session.prompt("hello")
    ran.clear()
    return session.id, world.record_path(session.id)


def rewrite(path, change):
    entries = [json.loads(line) for line in path.read_bytes().splitlines()]
    change(entries)
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))


async def test_the_file_is_as_the_contract_says(world, saved):
    session_id, path = saved
    entries = world.record(session_id)
    assert [entry["seq"] for entry in entries] == list(range(len(entries)))
    assert all(entry.keys() - {"ignorable"} == {"seq", "time", "kind", "data"} for entry in entries)
    assert (entries[0]["kind"], entries[0]["data"]["format"]) == ("session/start", 1)
    modes = [each.stat().st_mode & 0o777 for each in (path, *path.parents[:3])]
    assert modes == [0o600, 0o700, 0o700, 0o700]


async def test_a_record_cut_at_any_byte_reads_as_a_prefix_or_is_refused_at_its_first_line(saved):
    content, codec = saved[1].read_bytes(), Codec()
    whole, _ = codec.decode(content, "record")
    for size in range(len(content) + 1):
        complete = content[: size + 1].count(b"\n")
        if complete:
            assert codec.decode(content[:size], "record")[0] == whole[:complete]
        else:
            with pytest.raises(RecordError, match="line 1: it is not a whole session/start"):
                codec.decode(content[:size], "record")


async def test_after_a_cut_in_any_line_the_session_goes_on_and_nothing_reruns(world, saved):
    session_id, path = saved
    content = path.read_bytes()
    ends = [at for at, byte in enumerate(content) if byte == ord("\n")]
    model = FunctionModel(lambda request: "again")  # It refuses a request that is not valid.
    async with world.agent(model=model, tools=[note], preset="minimal") as agent:
        for size in (end + offset for end in ends for offset in (0, 1, 20)):
            path.write_bytes(content[:size])
            session = await agent.open_session(session_id)
            assert (await session.prompt("go on")).text == "again"
            await session.close()
            kept = content[: content.rfind(b"\n", 0, size + 1) + 1]
            assert path.read_bytes().startswith(kept)
            assert Codec().decode(path.read_bytes(), path) == (list(session.entries), b"")
    assert ran == []


async def test_repair_tells_a_started_call_from_one_that_never_started(world, saved):
    session_id, path = saved
    lines = path.read_bytes().splitlines(keepends=True)
    first_call = next(n for n, line in enumerate(lines) if b'"tool/call"' in line)
    path.write_bytes(b"".join(lines[: first_call + 1]) + b'{"seq":99,"ti')
    async with world.agent() as agent:
        session = await agent.open_session(session_id)
    assert codes(session) == ["TOOL_OUTCOME_UNKNOWN", "TOOL_NOT_STARTED"]
    assert facts(session, ToolResult)[0].text.startswith("TOOL_OUTCOME_UNKNOWN: ")
    assert session.entries[-1].data.stop_reason == "interrupted"
    assert path.with_suffix(".torn").read_bytes() == b'{"seq":99,"ti\n'


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda all_: all_[2].update(kind="future/thing"), "line 3: .*'future/thing'. Update nod"),
        (lambda all_: all_[0].update(data={"format": 2}), "line 1: .*format 2.*Update nod"),
        (lambda all_: all_.pop(3), "line 4: its seq is 4 where 3 is due"),
        (lambda all_: all_[1].update(data={"model": 5}), "line 2: model: Input should be"),
        (lambda all_: all_.insert(2, "junk"), "line 3: "),
    ],
)
async def test_what_cannot_be_read_is_refused_and_left_as_it_is(world, saved, change, words):
    session_id, path = saved
    rewrite(path, change)
    before = path.read_bytes() + b'{"half'
    path.write_bytes(before)
    async with world.agent() as agent:
        for _ in range(2):  # The lock is not kept.
            with pytest.raises(RecordError, match=words):
                await agent.open_session(session_id)
        other = await agent.new_session()
        assert other.id in [each.id for each in (await agent.list_sessions()).sessions]
    assert path.read_bytes() == before


async def test_an_unknown_kind_that_is_ignorable_is_kept_and_passed_over(world, saved):
    session_id, path = saved
    entry = {"time": "t", "kind": "future/thing", "data": {"a": 1}, "ignorable": True}
    rewrite(path, lambda entries: entries.append({"seq": len(entries), **entry}))
    async with world.agent(model=FunctionModel(lambda request: "fine")) as agent:
        assert (await (await agent.open_session(session_id)).prompt("go")).text == "fine"
    assert world.record(session_id, "future/thing") == [{"a": 1}]


async def test_the_longer_aliases_are_read_as_the_short_codes(world, saved):
    def spell_out(entries):
        results = [entry["data"] for entry in entries if entry["kind"] == "tool/result"]
        results[0]["code"], results[1]["code"] = "TOOL_ABORTED", "TOOL_ABORTED_BEFORE_DISPATCH"

    rewrite(saved[1], spell_out)
    async with world.agent() as agent:
        assert codes(await agent.open_session(saved[0])) == ["ABORTED", "ABORTED_BEFORE_DISPATCH"]


async def test_a_record_that_an_editor_saved_again_opens(world, saved):
    session_id, path = saved
    count = len(world.record(session_id))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n").rstrip())
    async with world.agent() as agent:
        (await agent.open_session(session_id)).set_mode("code")
    async with world.agent() as agent:
        assert len((await agent.open_session(session_id)).entries) == count + 1


@pytest.mark.parametrize("store", [None, MemoryStore()], ids=["files", "memory"])
async def test_one_writer_at_a_time(world, store):
    async with world.agent(store=store) as first, world.agent(store=store) as second:
        session = await first.new_session()
        with pytest.raises(SessionBusy, match="busy"):
            await second.open_session(session.id)
        with pytest.raises(SessionBusy):
            await second.delete_session(session.id)
        await session.close()
        assert (await second.open_session(session.id)).id == session.id


@pytest.mark.parametrize("name", ["", "nope", "../x", "*", "a\0b", "x" * 5000])
async def test_an_id_is_never_a_path_or_a_pattern(world, saved, name):
    async with world.agent() as agent:
        with pytest.raises(SessionNotFound):
            await agent.open_session(name)


def test_copied_openings_that_follow_one_another_each_keep_their_own_bytes():
    def tools(*keys):
        return [ToolOffer(name="t", description="é", parameters=dict.fromkeys(keys, 1))]

    shared, codec = tools("a", "b"), Codec()
    for opening in (
        Opening(sections={"role": "one"}, tools=shared),
        Opening(sections={"role": "one"}, tools=shared),
        Opening(sections={"role": "two"}, tools=shared),
        Opening(sections={"role": "two"}, tools=tools("b", "a")),
    ):
        copied, written = (codec.encode(1, opening, is_read_back=it)[1] for it in (True, False))
        assert copied.partition(b'"kind"')[2] == written.partition(b'"kind"')[2]
        assert json.loads(copied).keys() == json.loads(written).keys()
