"""The scripted model: fixed replies, for tests and demos. It is always labelled as scripted."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from nod.base import json_text
from nod.base.events import ReasoningDelta, TextDelta
from nod.providers.model import LanguageModel, ModelError, Reply, Request, Show
from nod_protocol.base import problems
from nod_protocol.record import AssistantMessage, Code, RequestedCall, TextPart, UserMessage
from nod_protocol.settings import Script, ScriptedReply

Replies = Sequence[str | Mapping[str, Any]]


class ScriptedModel(LanguageModel):
    """Plays a script: a JSON file, or its replies as strings and dictionaries.

    A child agent gets the replies in `children` whose key is found in its prompt.
    """

    may_reply_empty = True

    def __init__(self, script: Path | Replies, children: Mapping[str, Replies] = {}) -> None:
        self.id = f"script/{script if isinstance(script, Path) else 'inline'}"
        self._source = script
        self._children = children
        self._script: Script | None = None

    async def check(self) -> None:
        self._load()

    async def reply(self, request: Request, show: Show) -> Reply:
        reply = self._choose(request)
        for delta, text in ((ReasoningDelta, reply.reasoning), (TextDelta, reply.text)):
            for word in re.findall(r"\s*\S+\s*|\s+", text):
                await show(delta(word))
        calls = [
            RequestedCall(id="", name=call.name, arguments=json_text.dumps(call.arguments).decode())
            for call in reply.calls
        ]
        return Reply(calls=calls)

    def _choose(self, request: Request) -> ScriptedReply:
        script = self._load()
        if request.purpose != "step":
            return ScriptedReply(text=getattr(script, request.purpose))
        replies, had = _for_child(script, request) or (script.replies, request.replies)
        if had >= len(replies):
            raise ModelError(
                Code.PROVIDER_ERROR,
                f"The script has {len(replies)} replies for this session, and it has had them all.",
            )
        return replies[had]

    def _load(self) -> Script:
        try:
            self._script = self._script or _read(self._source, self._children)
        except (OSError, ValueError) as error:
            cause = problems(error) if isinstance(error, ValidationError) else error
            raise ModelError(Code.PROVIDER_ERROR, f"Cannot use {self.id}: {cause}") from None
        return self._script


def _for_child(script: Script, request: Request) -> tuple[list[ScriptedReply], int] | None:
    """For a child's request: its scripted replies, and how many it has used."""
    had = 0
    for message in reversed(request.messages):
        match message:
            case UserMessage(source="parent", content=[TextPart(text=prompt), *_]):
                fitting = (replies for key, replies in script.children.items() if key in prompt)
                return next(fitting, []), had
            case AssistantMessage():
                had += 1
    return None


def _read(source: Path | Replies, children: Mapping[str, Replies]) -> Script:
    if isinstance(source, Path):
        return Script.model_validate_json(source.read_text("utf-8-sig"))

    def as_objects(replies: Replies) -> list[Mapping[str, Any]]:
        return [{"text": reply} if isinstance(reply, str) else reply for reply in replies]

    by_prompt = {key: as_objects(replies) for key, replies in children.items()}
    return Script.model_validate({"replies": as_objects(source), "children": by_prompt})
