"""Runs the calls of one reply: side by side where that is safe, and otherwise in order."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import anyio

from nod.engine.pipeline import run_call
from nod.engine.session import EngineSession
from nod.record.conversation import CHARACTERS_PER_TOKEN
from nod_protocol.record import RequestedCall

MAX_PARALLEL_CALLS = 10
MAX_STEP_RESULTS_SHARE = 0.3
"""Of the window, for all the results of one reply."""
MIN_RESULT_BYTES = 400


async def run_calls(session: EngineSession, calls: Sequence[RequestedCall]) -> None:
    max_result_bytes = _max_result_bytes(session, len(calls))

    def is_parallel(call: RequestedCall) -> bool:
        tool = session.registry.tools.get((call.repaired or call).name)
        return tool is not None and tool.spec.parallel

    async def worker(queue: Iterator[RequestedCall]) -> None:
        for call in queue:
            await run_call(session, call, max_result_bytes)

    for parallel, group in groupby(calls, is_parallel):
        neighbours = list(group)
        queue, workers = (
            iter(neighbours),
            min(len(neighbours), MAX_PARALLEL_CALLS) if parallel else 1,
        )
        if workers == 1:
            await worker(queue)
            continue
        async with anyio.create_task_group() as tasks:
            for _ in range(workers):
                tasks.start_soon(worker, queue)


def _max_result_bytes(session: EngineSession, count: int) -> int | None:
    """An equal part of the step's budget, so that each result arrives whichever ends first."""
    if (limit := session.settings.limits.tool_result) is None:
        return None
    budget = int(MAX_STEP_RESULTS_SHARE * session.window * CHARACTERS_PER_TOKEN)
    return min(limit, max(budget // max(count, 1), MIN_RESULT_BYTES))
