"""Selects a session's few-shot examples. They depend on its first prompt, so they stay fixed."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Any

from nod.base import json_text
from nod.tools.small_models.examples import BASE_EXAMPLES, OPTIONAL_EXAMPLES, Example, Step
from nod_protocol.record import (
    AssistantMessage,
    Message,
    RequestedCall,
    TextPart,
    ToolResult,
    Usage,
    UserMessage,
)

_MIN_SIMILARITY = 0.2
_FILE = re.compile(r"[\w./-]*\w\.[a-z]\w*")
_STOP_WORDS = {"a", "an", "the", "it", "is", "me", "this"}


def example_messages(first_prompt: str, tools: Collection[str]) -> Iterator[Message]:
    def has_tools(example: Example) -> bool:
        return all(step.tool in tools for step in example.steps)

    wanted = _terms(first_prompt[:1000])

    def similarity(example: Example) -> float:
        terms = _terms(example.prompt)
        return 2 * len(terms & wanted) / (len(terms) + len(wanted))

    chosen = list(filter(has_tools, BASE_EXAMPLES))
    nearest = max(filter(has_tools, OPTIONAL_EXAMPLES), key=similarity, default=None)
    if nearest and similarity(nearest) >= _MIN_SIMILARITY:
        chosen.append(nearest)
    for number, example in enumerate(chosen):
        yield UserMessage(source="context", content=[TextPart(text=example.prompt)])
        steps = {f"example{number}{place}": step for place, step in enumerate(example.steps)}
        for ids in [list(steps)] if example.parallel else [[id_] for id_ in steps]:
            yield _reply(calls=[_call(id_, steps[id_]) for id_ in ids])
            for id_ in ids:
                yield ToolResult(call_id=id_, name=steps[id_].tool, text=steps[id_].result)
        yield _reply(text=example.answer)


def _terms(text: str) -> set[object]:
    """The words and bigrams of a text, with every file name replaced by one token."""
    words = [
        it for it in re.findall(r"\w+", _FILE.sub("FILE", text.lower())) if it not in _STOP_WORDS
    ]
    return {*words, *pairwise(["START", *words])} - {"FILE"}


def _call(id_: str, step: Step) -> RequestedCall:
    return RequestedCall(id=id_, name=step.tool, arguments=json_text.dumps(step.arguments).decode())


def _reply(**fields: Any) -> AssistantMessage:
    return AssistantMessage(model="example", finish="stop", usage=Usage(), **fields)
