"""Rewrites the conversation into an order of messages that servers accept.

Each exchange is shaped without the others, so a later message never changes an earlier one's bytes.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from nod.providers.formats.adaptations import Adaptations
from nod_protocol.record import (
    AssistantMessage,
    Message,
    Part,
    TextPart,
    ToolResult,
    Usage,
    UserMessage,
)

_CUT_NOTES = {
    "cut": "[Your last reply was interrupted, and is cut off.]",
    "length": "[Your last reply was cut off at the limit on its length. Any call in it did not "
    "run. If it was a long one, do the work in smaller parts.]",
}
_FILLER_REPLY = AssistantMessage(
    model="", text="I will read the next message first.", finish="stop", usage=Usage()
)


@dataclass(frozen=True)
class Exchange:
    """An assistant message, and the tool results and user messages that follow it."""

    reply: AssistantMessage | None
    answers: list[UserMessage | ToolResult] = field(default_factory=list)

    def __iter__(self) -> Iterator[Message]:
        if self.reply:
            yield self.reply
        yield from self.answers


def normalize(
    exchange: Exchange, adaptations: Adaptations, *, results_hold_images: bool, resumes: bool
) -> list[Exchange]:
    """Exchanges with at most one user message each, since many chat templates take no second.

    With `resumes`, the format lets a reply that has no answer be carried on.
    """
    reply = exchange.reply
    results = [each for each in exchange.answers if isinstance(each, ToolResult)]
    parts: list[Part] = []
    if reply and reply.calls and adaptations.calls_as_text:
        calls = [f"[Called {call.name} with {call.arguments}]" for call in reply.calls]
        text = "\n".join([reply.text, *calls]).strip()
        reply = reply.model_copy(update={"text": text, "calls": [], "native": None})
        for result in results:
            parts += [TextPart(text=f"[Result of {result.name}]\n{result.text}"), *result.images]
        results = []
    elif reply and reply.calls and adaptations.calls_without_text:
        reply = reply.model_copy(update={"text": ""})
    for place, result in enumerate(results):
        if result.images and (adaptations.strict_history or not results_hold_images):
            parts += [TextPart(text=f"From result {place + 1} ({result.name}):"), *result.images]
            results[place] = result.model_copy(update={"images": []})
    if reply and reply.finish in _CUT_NOTES:
        parts.append(TextPart(text=_CUT_NOTES[reply.finish]))
    if not exchange.answers and not parts and not resumes:
        parts.append(TextPart(text="Go on."))

    prompts = [each for each in exchange.answers if isinstance(each, UserMessage)]
    return _order_messages(reply, results, parts, prompts, is_strict=adaptations.strict_history)


def _order_messages(
    reply: AssistantMessage | None,
    results: list[ToolResult],
    notes: list[Part],
    prompts: list[UserMessage],
    *,
    is_strict: bool,
) -> list[Exchange]:
    """Results come first, then nod's own `notes`, then the user's messages."""
    if is_strict and results and (notes or prompts):
        return [Exchange(reply, [*results]), Exchange(_FILLER_REPLY, [*_merged(notes, prompts)])]
    # A fork's prompt stays apart, so that its request starts with the bytes of its parent's.
    fork = next((place for place, each in enumerate(prompts) if each.source == "parent"), None)
    if not is_strict and fork is not None and (fork or notes):
        parents = Exchange(reply, [*results, *_merged(notes, prompts[:fork])])
        return [parents, Exchange(None, [*_merged([], prompts[fork:])])]
    return [Exchange(reply, [*results, *_merged(notes, prompts)])]


def _merged(first_parts: list[Part], messages: list[UserMessage]) -> list[UserMessage]:
    if not first_parts and len(messages) < 2:
        return messages
    parts = [*first_parts, *(part for message in messages for part in message.content)]
    return [UserMessage(source="context", content=parts)]
