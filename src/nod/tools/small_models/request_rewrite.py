"""Rewrites the request that a small model is sent at each step. The record stays as it is."""

from collections.abc import Sequence
from dataclasses import dataclass

from nod.engine import SessionContext
from nod.tools.small_models.fresh_tries import has_failed, steps, without_failures
from nod.tools.small_models.next_call import Guide
from nod.tools.small_models.question import with_question, with_reminder
from nod.tools.small_models.relative_paths import with_relative_path
from nod.tools.small_models.turn_so_far import turn_so_far
from nod_protocol.record import AssistantMessage, Message, RequestPrepare, UserMessage, Watcher

MAX_FAILED_CALLS = 8
"""In one turn, beyond the number that succeeded. Then it is offered no tools, and must answer."""


@dataclass
class RequestRewrite(Watcher[SessionContext]):
    guide: Guide

    async def on_request_prepare(
        self, fact: RequestPrepare, session: SessionContext
    ) -> RequestPrepare:
        if fact.purpose != "step" or not self.guide.files.turn.model.is_small:
            return fact
        # Paths first, since a failed call's note is made from the text of its result.
        messages = [with_relative_path(each, session.workspace.cwd) for each in fact.messages]
        turn = turn_so_far(messages)
        if turn and len(turn.failed) - len(turn.done) >= MAX_FAILED_CALLS:
            return fact.model_copy(update={"messages": without_failures(messages), "tools": []})
        wanted = await self.guide.next_call(turn) if turn else None
        is_offered = wanted and wanted.tool in (each.name for each in fact.tools)
        # `append` is only ever required. With one more tool in view, it picks the others worse.
        fact = fact.model_copy(update={"tools": [it for it in fact.tools if it.name != "append"]})
        if turn and wanted and is_offered and (turn.has_stumbled or wanted.is_urgent):
            messages = _only_progress(messages)
            if wanted.reminder:
                messages = with_reminder(messages, wanted.reminder)
            return fact.model_copy(update={"messages": messages, "required_call": wanted.offer})
        messages = without_failures(messages)
        if turn and not wanted:
            messages = with_question(messages, turn)
        return fact.model_copy(update={"messages": messages})


def _only_progress(messages: Sequence[Message]) -> list[Message]:
    """This turn's false answers and failed calls go. A small model would repeat them."""
    start = max(
        at
        for at, it in enumerate(messages)
        if isinstance(it, UserMessage) and it.source != "context"
    )
    first = next(
        (at for at in range(start, len(messages)) if isinstance(messages[at], AssistantMessage)),
        len(messages),
    )
    made = (step for step in steps(messages[first:]) if not all(map(has_failed, step[1:])))
    return [*without_failures(messages[:first]), *(message for step in made for message in step)]
