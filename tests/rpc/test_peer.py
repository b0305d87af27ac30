"""A peer on one end of a real socket pair, with the test writing raw lines on the other."""

import json
import socket
from contextlib import asynccontextmanager

import anyio
import pytest
from anyio.abc import UNIXSocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from nod.rpc import MAX_LINE_BYTES, ConnectionClosed, Peer
from nod.rpc.peer import MAX_OPEN_REQUESTS
from nod_protocol import RpcError
from nod_protocol.calling import Dispatcher, Extensions, Method, Route


class Handler:
    def __init__(self, peer):
        self.peer = peer
        self.heard = []
        self.sent = 0

    async def handle_request(self, method, params):
        if method == "hang":
            await anyio.sleep_forever()
        if method == "crash":
            raise RuntimeError("secret detail")
        if method == "flood":
            while True:
                await self.peer.notify("chunk", {"n": self.sent, "pad": "x" * 1000})
                self.sent += 1
        if method == "follow":
            self.peer.notify_after_response("later")
        if method == "slow":
            await self.peer.ended()
        return params

    async def handle_notification(self, method, params):
        if method == "ask_back":
            params = await self.peer.request("question")
        await anyio.sleep(0)
        self.heard.append(params)


class Far:
    def __init__(self, stream):
        self.stream = stream
        self._lines = BufferedByteReceiveStream(stream)

    async def send(self, *messages):
        lines = (json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages)
        await self.stream.send("".join(lines).encode())

    async def read(self):
        return json.loads(await self._lines.receive_until(b"\n", 2 * MAX_LINE_BYTES))


@asynccontextmanager
async def connected(grace=0, make_handler=Handler):
    near, far = [await UNIXSocketStream.from_socket(end) for end in socket.socketpair()]
    peer = Peer(near, near)
    handler = make_handler(peer)
    async with near, far, anyio.create_task_group() as tasks:
        tasks.start_soon(lambda: peer.run(handler, grace=grace))
        yield peer, handler, Far(far), tasks
        tasks.cancel_scope.cancel()


@pytest.mark.parametrize("id_", [0, "", "a", -1, 1.5, None])
async def test_a_response_echoes_the_id(id_):
    async with connected() as (_, _, far, _):
        await far.send({"id": id_, "method": "echo", "params": {"a": 1}})
        assert await far.read() == {"jsonrpc": "2.0", "id": id_, "result": {"a": 1}}


async def test_updates_are_handled_before_the_response_in_the_same_write():
    async with connected() as (peer, handler, far, tasks):

        async def answer():
            updates = [{"method": "update", "params": n} for n in range(50)]
            await far.send(*updates, {"id": (await far.read())["id"], "result": "done"})

        tasks.start_soon(answer)
        assert await peer.request("work") == "done"
        assert handler.heard == list(range(50))


async def test_a_notification_handler_may_make_a_request():
    async with connected() as (_, handler, far, _):
        await far.send({"method": "ask_back"}, {"method": "update", "params": "second"})
        await far.send({"id": (await far.read())["id"], "result": "first"})
        await far.send({"id": 1, "method": "echo"})
        await far.read()
        assert handler.heard == ["first", "second"]


async def test_a_cancel_in_the_same_write_finds_its_request():
    async with connected() as (_, _, far, _):
        cancel = {"method": "$/cancel_request", "params": {"requestId": 7}}
        await far.send({"id": 7, "method": "hang"}, cancel)
        assert (await far.read())["error"]["code"] == -32800


async def test_giving_up_a_call_tells_the_other_side():
    async with connected() as (peer, _, far, _):
        async with anyio.create_task_group() as call:
            call.start_soon(peer.request, "work")
            request = await far.read()
            call.cancel_scope.cancel()
        assert (await far.read())["params"] == {"requestId": request["id"]}


async def test_an_open_call_fails_when_the_other_side_goes():
    async with connected() as (peer, _, far, tasks):
        tasks.start_soon(far.stream.aclose)
        for _ in range(2):
            with pytest.raises(ConnectionClosed):
                await peer.request("work")


async def test_a_request_open_at_the_end_of_input_may_finish():
    async with connected(grace=60) as (_, _, far, _):
        await far.send({"id": 1, "method": "slow", "params": [1]})
        await far.stream.send_eof()
        assert (await far.read())["result"] == [1]


async def test_a_slow_reader_holds_the_sender_up_and_cancel_is_still_heard():
    async with connected() as (_, handler, far, _):
        await far.send({"id": 1, "method": "flood"})
        while not handler.sent:
            await anyio.wait_all_tasks_blocked()
        await anyio.wait_all_tasks_blocked()
        assert handler.sent < 2000
        await far.send({"method": "$/cancel_request", "params": {"requestId": 1}})
        numbers = []
        while "id" not in (message := await far.read()):
            numbers.append(message["params"]["n"])
        assert numbers == list(range(handler.sent + 1))
        assert message["error"]["code"] == -32800


async def test_a_follow_up_comes_after_the_response():
    async with connected() as (_, _, far, _):
        await far.send({"id": 1, "method": "follow"})
        assert "result" in await far.read()
        assert (await far.read())["method"] == "later"


async def test_a_crashing_handler_keeps_its_details_to_the_log(caplog):
    async with connected() as (_, _, far, _):
        await far.send({"id": 1, "method": "crash"})
        error = (await far.read())["error"]
    assert error["code"] == -32603
    assert "secret detail" not in str(error)
    assert "secret detail" in caplog.text


async def test_the_limit_is_exact_and_the_connection_goes_on():
    start, end = b'{"jsonrpc":"2.0","id":5,"method":"echo","params":["', b'"]}'
    async with connected() as (_, _, far, tasks):
        for extra, expected in [(1, "error"), (0, "result")]:
            filling = b"x" * (MAX_LINE_BYTES - len(start) - len(end) + extra)
            tasks.start_soon(far.stream.send, start + filling + end + b"\n")
            answer = await far.read()
            assert (answer["id"], expected in answer) == (5, True)
            await anyio.wait_all_tasks_blocked()


@pytest.mark.parametrize("id_last", [False, True])
async def test_an_oversize_response_fails_its_call_and_gets_no_reply(id_last):
    async with connected() as (peer, _, far, tasks):

        async def answer():
            parts = [("id", (await far.read())["id"]), ("result", "x" * MAX_LINE_BYTES)]
            await far.send(dict(reversed(parts) if id_last else parts), {"id": 9, "method": "echo"})

        tasks.start_soon(answer)
        with pytest.raises(RpcError, match="8 MiB"):
            await peer.request("work")
        assert (await far.read())["id"] == 9


async def test_a_flood_of_open_requests_is_refused_past_the_limit():
    async with connected() as (_, _, far, _):
        await far.send(*({"id": n, "method": "hang"} for n in range(MAX_OPEN_REQUESTS + 1)))
        answer = await far.read()
        assert (answer["id"], answer["error"]["code"]) == (MAX_OPEN_REQUESTS, -32600)


async def test_large_requests_are_refused_past_their_limit_together(monkeypatch):
    monkeypatch.setattr("nod.rpc.peer.MAX_BUFFERED_BYTES", 2**20)
    async with connected() as (_, _, far, _):
        large = ({"id": n, "method": "hang", "params": "x" * 400_000} for n in range(3))
        await far.send(*large, {"id": "small", "method": "echo"})
        assert "More than 1 MiB of requests" in (await far.read())["error"]["message"]
        assert await far.read() == {"jsonrpc": "2.0", "id": "small", "result": None}


async def test_a_handler_does_not_wait_for_an_answer_behind_a_flood(monkeypatch, caplog):
    monkeypatch.setattr("nod.rpc.peer.MAX_BUFFERED_BYTES", 2 * 2**20)
    async with connected() as (_, handler, far, _):
        await far.send({"method": "ask_back"})
        await far.read()
        await far.send(*[{"method": "note"}] * 3000, {"id": "last", "method": "echo"})
        assert (await far.read())["id"] == "last"
    assert len(handler.heard) == 3000
    assert "Too many messages came before the answer" in caplog.text


def dispatching(work):
    route = Route(Method("work", "agent", lambda: dict, lambda: dict), work)
    return lambda peer: Dispatcher(Extensions(), route)


async def test_a_dispatched_handler_starts_before_the_next_message_is_processed():
    async def echo(params):
        return params

    async with connected(make_handler=dispatching(echo)) as (_, _, far, _):
        await far.send({"id": 1, "method": "work"}, {"id": 2, "method": "unknown"})
        assert [(await far.read())["id"] for _ in range(2)] == [1, 2]


async def test_a_cancel_leaves_a_dispatched_handlers_shielded_work_alone():
    finished = []

    async def work(params):
        with anyio.CancelScope(shield=True):
            await anyio.wait_all_tasks_blocked()
            finished.append(params)
        await anyio.sleep_forever()

    async with connected(make_handler=dispatching(work)) as (_, _, far, _):
        cancel = {"method": "$/cancel_request", "params": {"requestId": 1}}
        await far.send({"id": 1, "method": "work"}, cancel)
        assert (await far.read())["error"]["code"] == -32800
    assert finished == [{}]
