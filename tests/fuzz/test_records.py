"""A record that was cut, damaged or edited: opening it, repairing it and indexing it."""

import codecs
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from nod.acp.server.handshake import ClientFeatures
from nod.acp.server.v1.child_sessions import ChildSessions
from nod.base.errors import RecordError
from nod.record import Codec, FileStore
from nod.record.index import Index
from nod.record.owners import UNRECORDED
from nod_protocol.acp.v1 import InitializeRequest
from tests.fuzz.drawing import draws, text, with_bytes_damaged, with_values_damaged
from tests.support.models import FunctionModel

SESSIONS = Path(__file__).parents[1] / "fixtures/home-format-1/sessions"
ROOT, CHILD = sorted(SESSIONS.glob("*/*.jsonl"))
ENTRIES = [json.loads(line) for line in ROOT.read_bytes().split(b"\n")[:-1]]
FEATURES = ClientFeatures.of(InitializeRequest(protocol_version=1))
SHOP = Path(ENTRIES[0]["data"]["cwd"])


def as_lines(entries):
    return b"".join(as_line(entry | {"seq": seq}) + b"\n" for seq, entry in enumerate(entries))


def as_line(entry):
    return json.dumps(entry, separators=(",", ":")).encode()


def damaged(draw):
    """Most damage keeps the numbering, which would otherwise stop the reading at once."""
    entries = ENTRIES[: draw.randint(1, len(ENTRIES))]
    for _ in range(draw.randrange(4)):
        at, how = draw.randrange(len(entries)), draw.random()
        if how < 0.3:
            entries[at] = entries[at] | {"data": with_values_damaged(draw, entries[at]["data"])}
        elif how < 0.7:
            entries.insert(at + 1, draw.choice(ENTRIES))
        elif at:
            del entries[at]
    content = as_lines(entries)
    content = with_bytes_damaged(draw, content) if draw.random() < 0.15 else content
    return content[: -draw.randint(1, 200)] if draw.random() < 0.3 else content


def outcome(line, seq):
    try:
        return Codec().decode(line + b"\n", "record", seq)
    except RecordError as error:
        return str(error)


def test_a_line_reads_the_same_in_nods_own_layout_and_in_another():
    seen = Counter()
    for draw in draws(3000):
        entry, how = draw.choice(ENTRIES[1:]), draw.random()
        line = as_line(with_values_damaged(draw, entry) if how < 0.6 else entry)
        line = with_bytes_damaged(draw, line) if how > 0.6 else line
        if not line.startswith(codecs.BOM_UTF8):
            assert (own := outcome(line, entry["seq"])) == outcome(b" " + line, entry["seq"])
            seen[type(own)] += 1
    assert min(seen[str], seen[tuple]) > 100


@pytest.mark.parametrize(
    "rest",
    [
        '"tool/call","data":{"call_id":"c","name":"n","arguments":{"a":NaN}}',
        '"tool/call","data":{"call_id":"c","name":"n","arguments":{"a":-Infinity}}',
        '"step/end","data":{"code":"TOOL_ABORTED"}',
        '"step/end","data":{},"kind":"turn/end"',
        '"step/end","data":{},"ignorable":1',
    ],
)
def test_what_a_single_pass_would_let_through_reads_the_same_too(rest):
    line = f'{{"seq":1,"time":"t","kind":{rest}}}'.encode()
    assert outcome(line, 1) == outcome(b" " + line, 1)


def saved(world):
    """The root's path in a copy of the fixture."""
    shutil.copytree(SESSIONS, world.home / "sessions", dirs_exist_ok=True)
    return world.record_path(ROOT.stem)


async def opened(agent, world):
    try:
        return await agent.open_session(ROOT.stem, cwd=world.workspace)
    except RecordError:
        return None


async def test_a_record_is_refused_untouched_or_loses_nothing_and_goes_on(world):
    seen = Counter()
    model = FunctionModel(lambda request: "Fine.")
    async with world.agent(model=model, preset="minimal") as agent:
        for draw in draws(60):
            (path := saved(world)).write_bytes(content := damaged(draw))
            if (session := await opened(agent, world)) is None:
                assert path.read_bytes() == content
                seen["refused"] += 1
                continue
            await session.close()
            repaired = path.read_bytes()
            assert repaired.startswith(content[: content.rfind(b"\n") + 1])

            # Whatever a crash can leave gives a request in which each call has its result.
            model.remembers = as_lines(ENTRIES).startswith(content)
            session = await opened(agent, world)
            assert path.read_bytes() == repaired
            updates = ChildSessions(session.id, FEATURES, live=False)
            for entry in session.entries:
                list(updates.of(entry))
            assert (await session.prompt("Go on.")).text == "Fine."
            await session.close()
            assert Codec().decode(path.read_bytes(), path) == (list(session.entries), b"")
            model.requests.clear()
            seen["opened"] += 1
    assert seen.keys() == {"refused", "opened"}


async def answers(index, words):
    page = await index.list(SHOP, owners=[UNRECORDED], cwd=None, cursor=None)
    found = [await index.search_entries(ROOT.stem, each) for each in words]
    return page, [sorted(hit.seq for hit in each.hits) for each in found]


async def test_an_index_that_has_followed_a_record_is_like_a_new_one(world):
    path, store, hits = saved(world), FileStore(world.home / "sessions"), 0
    path.with_name(CHILD.name).unlink()
    for draw in draws(20):
        follower, words = Index(store, Codec(), None), ["Ship", "goal", text(draw)]
        for content in (damaged(draw), damaged(draw)):
            for size in sorted([draw.randint(0, len(content)), len(content)]):
                path.write_bytes(content[:size])
                followed = await answers(follower, words)
        newcomer = Index(store, Codec(), None)
        assert followed == await answers(newcomer, words)
        hits += len(followed[1][0])
        await follower.aclose()
        await newcomer.aclose()
    assert hits > 0
