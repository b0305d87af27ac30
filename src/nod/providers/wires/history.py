"""The order of messages that servers accept, whatever order the session's own came in.

Each exchange is shaped without the others, so a later message never changes an earlier one's bytes.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from nod.providers.adaptations import Adaptations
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
_BRIDGE = AssistantMessage(
    model="", text="I will read the next message first.", finish="stop", usage=Usage()
)


@dataclass(frozen=True)
class Exchange:
    """A reply and all that came before the next one."""

    reply: AssistantMessage | None
    answers: list[UserMessage | ToolResult] = field(default_factory=list)

    def __iter__(self) -> Iterator[Message]:
        if self.reply:
            yield self.reply
        yield from self.answers


def shaped(
    exchange: Exchange, adaptations: Adaptations, *, results_hold_images: bool, resumes: bool
) -> list[Exchange]:
    """Each is a reply, its results, and at most one user message: many templates take no second.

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

    said = [each for each in exchange.answers if isinstance(each, UserMessage)]
    return _arranged(reply, results, parts, said, is_strict=adaptations.strict_history)


def _arranged(
    reply: AssistantMessage | None,
    results: list[ToolResult],
    added: list[Part],
    said: list[UserMessage],
    *,
    is_strict: bool,
) -> list[Exchange]:
    """What nod has `added` goes before what was `said`."""
    if is_strict and results and (added or said):
        return [Exchange(reply, [*results]), Exchange(_BRIDGE, [*_joined(added, said)])]
    # A fork's prompt stays apart, so that its request starts with the bytes of its parent's.
    fork = next((place for place, each in enumerate(said) if each.source == "parent"), None)
    if not is_strict and fork is not None and (fork or added):
        parents = Exchange(reply, [*results, *_joined(added, said[:fork])])
        return [parents, Exchange(None, [*_joined([], said[fork:])])]
    return [Exchange(reply, [*results, *_joined(added, said)])]


def _joined(opening: list[Part], messages: list[UserMessage]) -> list[UserMessage]:
    if not opening and len(messages) < 2:
        return messages
    parts = [*opening, *(part for message in messages for part in message.content)]
    return [UserMessage(source="context", content=parts)]
