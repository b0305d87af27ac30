import anyio
import pytest

from nod.rpc.outbox import Outbox


class Reader:
    """Takes a batch in so many turns of the event loop."""

    def __init__(self, turns):
        self.turns = turns

    async def send(self, batch):
        for _ in range(self.turns):
            await anyio.lowlevel.checkpoint()


@pytest.mark.parametrize("turns", [0, 1, 3])
async def test_a_sender_that_floods_does_not_starve_another(turns):
    outbox, flooded, overtaken = Outbox(Reader(turns)), [], []

    async def flood():
        for _ in range(200):
            flooded.append(outbox.put(b"x" * 300_000))
            await outbox.drain()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(flood)
        tasks.start_soon(outbox.run)
        for pause in range(1, 6):
            for _ in range(pause):
                await anyio.lowlevel.checkpoint()
            before = len(flooded)
            outbox.put(b"small\n")
            await outbox.drain()
            overtaken.append(len(flooded) - before)
        tasks.cancel_scope.cancel()
    assert max(overtaken) <= 2
