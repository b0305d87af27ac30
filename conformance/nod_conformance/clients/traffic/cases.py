"""A generated message, and the capabilities that a client needs to receive it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from nod_conformance.core.transcript import Json, methods_of
from nod_protocol.calling import Method

UPDATE = "session/update"

# A discriminator anywhere in a message, and the client capability that it needs in version 1.
_CAPABILITY_BY_TAG = {
    ("sessionUpdate", "plan_update"): "plan",
    ("sessionUpdate", "plan_removed"): "plan",
    ("sessionUpdate", "notice"): "session.notices",
    ("sessionUpdate", "compaction_update"): "session.compaction",
    ("sessionUpdate", "compaction_summary_chunk"): "session.compaction",
    ("sessionUpdate", "subagent_update"): "subagents",
    ("sessionUpdate", "session_message"): "subagents",
    ("sessionUpdate", "session_message_chunk"): "subagents",
    ("type", "session"): "subagents",
    ("type", "terminal"): "terminal",
}


@dataclass(frozen=True)
class Case:
    method: str
    params: Json
    protocol: int = 1

    @property
    def definition(self) -> Method[Any, Any]:
        return methods_of(self.protocol)[self.method]

    def is_valid(self) -> bool:
        try:
            self.definition.parse_params(self.params, lenient=False)
        except ValidationError:
            return False
        return True

    def is_supported(self, client_supports: Callable[[str], bool]) -> bool:
        return all(map(client_supports, self._required_capabilities()))

    def _required_capabilities(self) -> Iterator[str]:
        if capability := self.definition.capability:
            yield capability.partition(".")[2]
        if self.method == "elicitation/create":
            yield f"elicitation.{self.params['mode']}"
        for key, value in _nested_items(self.params) if self.protocol == 1 else ():
            if key == "currentValue" and isinstance(value, bool):
                yield "session.configOptions.boolean"
            elif isinstance(value, str) and (key, value) in _CAPABILITY_BY_TAG:
                yield _CAPABILITY_BY_TAG[key, value]


def _nested_items(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from value.items()
        value = list(value.values())
    if isinstance(value, list):
        for inner in value:
            yield from _nested_items(inner)
