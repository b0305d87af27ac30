"""Runs the calls of one reply: side by side where that is safe, and otherwise in order."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

import anyio

from nod.engine.deferrals import Answer, Deferred
from nod.engine.pipeline import run_call
from nod.engine.session import EngineSession
from nod.record import TurnProgress
from nod.record.conversation import CHARACTERS_PER_TOKEN
from nod_protocol.record import RequestedCall

MAX_PARALLEL_CALLS = 10
MAX_STEP_RESULTS_SHARE = 0.3
"""Of the window, for all the results of one reply."""
MIN_RESULT_BYTES = 400


async def run_calls(session: EngineSession) -> None:
    """Those that have not started, up to one that is deferred and its parallel neighbours."""
    calls, max_result_bytes = session.fold(TurnProgress).unstarted_calls, _max_result_bytes(session)

    def is_parallel(call: RequestedCall) -> bool:
        tool = session.registry.tools.get((call.repaired or call).name)
        return tool is not None and tool.spec.parallel

    async def worker(queue: Iterator[RequestedCall]) -> None:
        for call in queue:
            with suppress(Deferred):
                await run_call(session, call, max_result_bytes)

    for _, group in groupby(calls, lambda call: is_parallel(call) or call.id):
        neighbours = list(group)
        queue, workers = iter(neighbours), min(len(neighbours), MAX_PARALLEL_CALLS)
        if workers == 1:
            await worker(queue)
        else:
            async with anyio.create_task_group() as tasks:
                for _ in range(workers):
                    tasks.start_soon(worker, queue)
        if session.fold(TurnProgress).deferred:
            return


async def run_answered(session: EngineSession, answer: Answer) -> None:
    call = session.fold(TurnProgress).calls[answer.call_id].request
    await run_call(session, call, _max_result_bytes(session), answer=answer)


def _max_result_bytes(session: EngineSession) -> int | None:
    """An equal part of the step's budget, so that each result arrives whichever ends first."""
    if (limit := session.settings.limits.tool_result) is None:
        return None
    budget = int(MAX_STEP_RESULTS_SHARE * session.window * CHARACTERS_PER_TOKEN)
    reply = session.fold(TurnProgress).reply
    count = len(reply.calls) if reply else 0
    return min(limit, max(budget // max(count, 1), MIN_RESULT_BYTES))
