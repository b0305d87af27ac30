"""Takes secrets out of an entry before it is recorded. The model's requests are made of entries."""

from collections.abc import Collection
from typing import Any, TypeVar

from nod.base.redaction import redact_json
from nod_protocol import Model
from nod_protocol import record as facts

M = TypeVar("M", bound=Model)

_FROM_OUTSIDE: dict[type, tuple[str, ...]] = {
    facts.Decision: ("reason",),
    facts.DocumentPart: ("uri", "text"),
    facts.FileChange: ("old_text", "new_text"),
    facts.InnerResult: ("result",),
    facts.Notice: ("title", "detail"),
    facts.StepEnd: ("message",),
    facts.SummaryEnd: ("message",),
    facts.ToolResult: ("changes",),  # Its text and details are redacted before they are cut.
    facts.TurnEnd: ("message",),
}
"""The fields that may hold what a file, a program or a server said."""

_WRITTEN_FOR_THE_MODEL: dict[type, tuple[str, ...]] = {
    facts.InnerCall: ("call",),
    facts.LinkPart: ("uri", "name"),
    facts.Opening: ("sections",),
    facts.SystemPrompt: ("text",),
    facts.TextPart: ("text",),
    facts.ToolCall: ("arguments",),
    facts.UserMessage: ("content",),
}
"""Whoever types a URL here means it to be used, so only the known secrets are taken out."""


def redact_entry(data: M, secrets: Collection[str], *, urls: bool = False) -> M:
    """`data` itself, if it holds no secret."""
    kind = type(data)
    is_from_nod = isinstance(data, facts.UserMessage) and data.source == "context"
    urls = urls or is_from_nod or kind in _FROM_OUTSIDE
    changed = {}
    for name in _FROM_OUTSIDE.get(kind) or _WRITTEN_FOR_THE_MODEL.get(kind, ()):
        old = getattr(data, name)
        if (new := _redact_field(old, secrets, urls)) != old:
            changed[name] = new
    return data.model_copy(update=changed) if changed else data


def _redact_field(value: Any, secrets: Collection[str], urls: bool) -> Any:
    if isinstance(value, Model):
        return redact_entry(value, secrets, urls=urls)
    if isinstance(value, list):
        return [_redact_field(item, secrets, urls) for item in value]
    return redact_json(value, secrets, urls=urls)
