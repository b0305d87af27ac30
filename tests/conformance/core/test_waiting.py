import time

import anyio

from nod_conformance.core.waiting import Notifier


async def test_a_machine_that_stands_still_does_not_use_up_the_patience():
    notifier, answers = Notifier(), []

    async def answer_after_a_stall():
        time.sleep(1.2)
        await anyio.sleep(0.01)
        answers.append("late")
        notifier.notify()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(answer_after_a_stall)
        assert await notifier.until(lambda: answers, 1)
    assert not await notifier.until(lambda: False, 0.05)
