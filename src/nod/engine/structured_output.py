"""An answer that must be JSON of a given shape."""

import re
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from nod.base import json_limits, json_text
from nod.base.errors import SettingsError, TurnError
from nod.engine.context import SessionContext
from nod.engine.deferrals import Answer
from nod.engine.session import EngineSession
from nod.engine.turn import run_prompt
from nod.providers import OutputSchema
from nod.record import Conversation, TurnProgress
from nod_protocol.base import problems
from nod_protocol.record import Code, StopReason, TurnStopping, UserMessage, Watcher

T = TypeVar("T")

MAX_CORRECTIONS = 2

_FENCED = re.compile(r"```(?:json)?\s*\n(.*)\n\s*```", re.DOTALL)


class StructuredOutput(Watcher[SessionContext], Generic[T]):
    """The work of one turn, in which an answer that does not fit is sent back to be corrected.

    It asks in words, so any model will do. Where a provider can enforce the schema, it does too.
    """

    value: T
    """Set once the turn has ended as `end_turn`."""

    def __init__(self, schema: dict[str, Any], parse: Callable[[bytes], T]) -> None:
        """`parse` raises ValueError, saying what is wrong."""
        self._schema = schema
        self._parse = parse
        self._problem: str | None = None
        self._corrections = 0
        self._request = (
            "End with a message that is only JSON, and fits this JSON Schema:\n"
            + json_text.dumps(schema).decode()
        )

    async def run_prompt(self, session: EngineSession, prompt: UserMessage | Answer) -> StopReason:
        self._turn = turn = session.turn
        turn.output_schema = OutputSchema(self._schema)
        try:
            with session.watchers.including(self):
                reason = await run_prompt(session, prompt, model_note=self._request)
        finally:
            turn.output_schema = None
        if reason == "end_turn" and self._problem is not None:
            raise TurnError(Code.INVALID_ANSWER, f"The answer does not fit: {self._problem}")
        return reason

    async def on_turn_stopping(self, fact: TurnStopping, session: SessionContext) -> None:
        if session.fold(Conversation).unanswered:  # Another watcher has made the turn go on.
            return
        reply = session.fold(TurnProgress).reply
        words = reply.text if reply else ""
        # Models like to put JSON in a code block, whatever they are told.
        fenced = None if words.lstrip().startswith(("{", "[", '"')) else _FENCED.search(words)
        try:
            self.value, self._problem = self._parse((fenced[1] if fenced else words).encode()), None
        except Exception as error:
            self._problem = problems(error) if isinstance(error, ValidationError) else str(error)
            if self._corrections < MAX_CORRECTIONS:
                self._corrections += 1
                self._turn.output_schema = OutputSchema(self._schema, is_correction=True)
                session.tell(f"That answer does not fit: {self._problem}\n{self._request}")


def structured_output(output: type[T] | dict[str, Any] | None) -> StructuredOutput[T] | None:
    """From a type or a JSON Schema. Raises `SettingsError` for a schema that cannot be used."""
    if output is None:
        return None
    if isinstance(output, dict):
        return from_json_schema(output)
    adapter = TypeAdapter(output)
    return StructuredOutput(adapter.json_schema(), adapter.validate_json)


def from_json_schema(schema: Any) -> StructuredOutput[Any]:
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry
    from referencing.jsonschema import specification_with

    try:
        is_named = isinstance(schema, dict) and isinstance(schema.get("$schema"), str)
        draft = validators.validator_for(schema if is_named else {}, default=Draft202012Validator)
        draft.check_schema(schema)
    except SchemaError as error:
        raise SettingsError(f"The schema is not a JSON Schema: {error.message[:300]}") from None
    root = specification_with(draft.META_SCHEMA["$schema"]).create_resource(schema)
    _check_references(root, Registry().resolver_with_root(root))
    validator = draft(schema, registry=Registry())  # No `$ref` is ever fetched.

    def parse(text: bytes) -> Any:
        json_limits.check_depth(value := json_limits.loads(text))
        for problem in validator.iter_errors(value):
            raise ValueError(f"at {problem.json_path}: {problem.message[:300]}")
        return value

    return StructuredOutput(schema, parse)


def _check_references(resource: Any, resolver: Any) -> None:
    """One that leads nowhere would fail only once the model had done the work."""
    from referencing.exceptions import Unresolvable

    if isinstance(resource.contents, dict) and (target := resource.contents.get("$ref")):
        try:
            resolver.lookup(target)
        except Unresolvable:
            raise SettingsError(f"The schema refers to {target!r}, which is not in it.") from None
    for inner in resource.subresources():
        _check_references(inner, resolver.in_subresource(inner))
