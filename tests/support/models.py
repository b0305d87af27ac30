"""Language models for tests in this process, on the public interface."""

import inspect
import json

from nod.base.events import TextDelta
from nod.providers import LanguageModel, Reply
from nod_protocol.record import AssistantMessage, RequestedCall, ToolResult, Usage, UserMessage
from tests.support.world import replies


class FunctionModel(LanguageModel):
    """Replies with `decide(request)`: a step as in `replies`, or an exception to raise."""

    may_reply_empty = True

    def __init__(self, decide, context_window=128_000, remembers=True):
        self.decide = decide
        self.context_window = context_window
        self.requests = []
        self.remembers = remembers

    async def reply(self, request, show):
        if self.remembers:
            assert_valid(request.messages)
            self.requests.append(request)
        step = self.decide(request)
        step = await step if inspect.isawaitable(step) else step
        if isinstance(step, Exception):
            raise step
        [reply] = replies(step)
        await show(TextDelta(reply.get("text", "")))
        if "then" in reply:
            await reply["then"]()
        calls = [
            RequestedCall(
                id=call.get("id", ""),
                name=call["name"],
                arguments=call.get("raw") or json.dumps(call.get("arguments", {})),
            )
            for call in reply.get("calls", [])
        ]
        usage = Usage(**reply.get("usage", {}))
        return Reply(calls=calls, finish=reply.get("finish", "stop"), usage=usage)


def in_order(*steps, **options):
    """A model that gives `steps` one after another, and a fixed text for a summary."""
    queue = iter(steps)
    return FunctionModel(lambda r: next(queue) if r.purpose == "step" else "SUMMARY", **options)


def assert_valid(messages):
    """As every provider demands: each call is followed by its result, in order, and only then."""
    due = []
    for message in messages:
        if isinstance(message, ToolResult):
            assert due[:1] == [message.call_id]
            due.pop(0)
        else:
            assert not due
            due = (
                [call.id for call in message.calls] if isinstance(message, AssistantMessage) else []
            )
    assert not due
    ids = [message.call_id for message in messages if isinstance(message, ToolResult)]
    assert len(ids) == len(set(ids))
    assert isinstance(messages[0], UserMessage)


def text_of(message):
    return (
        "".join(p.text for p in message.content)
        if isinstance(message, UserMessage)
        else message.text
    )


def facts(session, shape):
    return [entry.data for entry in session.entries if isinstance(entry.data, shape)]


def codes(session):
    return [result.code for result in facts(session, ToolResult)]
