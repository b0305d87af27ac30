import anyio

from nod.rpc.outbox import Outbox


async def test_a_sender_that_floods_does_not_starve_another():
    sending, receiving = anyio.create_memory_object_stream()
    outbox, floods = Outbox(sending), []

    async def flood():
        for number in range(50):
            floods.append(number)
            outbox.put(b"x" * 300_000)
            await outbox.drain()

    async def read():
        async for _ in receiving:
            pass

    with sending, receiving:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(flood)
            tasks.start_soon(outbox.run)
            await anyio.wait_all_tasks_blocked()
            tasks.start_soon(read)
            outbox.put(b"small\n")
            await outbox.drain()
            passed = len(floods)
            tasks.cancel_scope.cancel()
    assert 0 < passed < 5
