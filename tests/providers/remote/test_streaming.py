import itertools
import threading

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nod.base.errors import TurnError
from nod.base.events import TextDelta
from tests.fuzz.test_replies import events_in
from tests.providers.streams import agent
from tests.support.model_server import Events, Json, Together, chunk

STREAM = "\ufeffdata: é\r\n\r\n: note\n\nevent: x\ndata:a\ndata:b\n\ndata: last".encode()


@given(st.sets(st.integers(0, len(STREAM))))
def test_events_do_not_depend_on_where_the_stream_is_cut(cuts):
    pieces = [STREAM[a:b] for a, b in itertools.pairwise([0, *sorted(cuts), None])]

    assert anyio.run(events_in, pieces) == ["é".encode(), b"a\nb", b"last"]


async def test_deltas_of_one_read_are_one_piece_that_waits_for_no_other(world, server):
    seen = threading.Event()
    burst = Together([chunk(content=letter) for letter in "abcdef"])
    server.play(Events([burst, seen, chunk("stop", content="g")]))
    pieces = []
    async with agent(world, server) as nod:
        async for event in (await nod.new_session()).stream("go"):
            if isinstance(event, TextDelta):
                pieces.append(event.text)
                seen.set()

    assert pieces == ["abcdef", "g"]


async def test_a_stream_that_is_held_open_after_its_end_holds_nothing_up(world, server):
    server.play(Events([chunk("stop", content="Hi"), "[DONE]", threading.Event()]))
    async with agent(world, server) as nod:
        assert (await (await nod.new_session()).prompt("go")).text == "Hi"


async def test_sixty_requests_are_open_at_once(world, server):
    everyone = threading.Barrier(60, timeout=60)
    server.play(lambda request: f"Number {everyone.wait()}")
    async with agent(world, server) as nod, anyio.create_task_group() as tasks:
        for session in [await nod.new_session() for _ in range(60)]:
            tasks.start_soon(session.prompt, "go")

    assert len({each.port for each in server.requests}) == len(server.requests) == 60


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Events(itertools.repeat(b"x" * 2**16)), "an event of over 16 MiB"),
        (Events(itertools.repeat(chunk(content="x" * 2**16))), "past 8,000,000 characters"),
        (Events(itertools.repeat(b":" + b"x" * 2**16 + b"\n")), "an event of over 16 MiB"),
        (Events(itertools.repeat(b":" + b"x" * 2**16 + b"\ndata: {}\n\n")), "past 24 MiB"),
        (Json(b"<html>" + b"x" * 2**22, 400), "answered 400: <html>"),
    ],
)
async def test_what_does_not_end_is_cut_off(world, server, monkeypatch, reply, words):
    monkeypatch.setattr("nod.providers.remote.sse.MAX_STREAM_BYTES", 24 * 2**20)
    server.play(reply)
    async with agent(world, server) as nod:
        with pytest.raises(TurnError, match=words) as failure:
            await (await nod.new_session()).prompt("go")

    assert len(failure.value.message) < 1100


async def test_silence_ends_in_an_error(world, server):
    server.play(lambda request: Events([threading.Event()]))
    async with agent(world, server, "chat/m", idle_seconds=0.2) as nod:
        with pytest.raises(TurnError, match=r"silent for 0\.2 seconds"):
            await (await nod.new_session()).prompt("go")
