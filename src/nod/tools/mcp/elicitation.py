"""Turns a server's request for input into the session's questions, and the answers into values."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from mcp import types

from nod.base import json_text
from nod.engine import Answers
from nod.tools.mcp.definition import validation_errors
from nod_protocol.record import Question, QuestionOption

Ask = Callable[[str, list[Question]], Awaitable[Answers | None]]
"""From a server's message and questions to the answers, or None if nobody can be asked."""

_MAX_TRIES = 3
_ACCEPT, _DECLINE = "Accept", "Decline"
_CONSENT_ID = "_consent"


async def elicit(ask: Ask, params: types.ElicitRequestParams) -> types.ElicitResult:
    """No answer at all declines. So a form that needs no answer also asks for consent."""
    if isinstance(params, types.ElicitRequestURLParams):
        words = (
            f"Open this page if you trust the server, and accept when you are done: {params.url}"
        )
        answers = await ask(params.message, [_consent(words)])
        if answers is None:
            return types.ElicitResult(action="cancel")
        is_accepted = _given(answers, _CONSENT_ID) == [_ACCEPT]
        return types.ElicitResult(action="accept" if is_accepted else "decline")
    schema, message = params.requested_schema, params.message
    fields: dict[str, dict[str, Any]] = schema.get("properties", {})
    defaults = {k: v["default"] for k, v in fields.items() if v.get("default") is not None}
    needed = set(schema.get("required", ())) - defaults.keys()
    questions = [_question(name, field, name in needed) for name, field in fields.items()]
    questions += [] if needed else [_consent("Send this to the server?" if fields else "Go on?")]
    for _ in range(_MAX_TRIES):
        if (answers := await ask(message, questions)) is None:
            break
        filled = {k: _value(v, given) for k, v in fields.items() if (given := _given(answers, k))}
        consent = _given(answers, _CONSENT_ID)
        if consent == [_DECLINE] or not (filled or consent == [_ACCEPT]):
            return types.ElicitResult(action="decline")
        if not (errors := validation_errors(defaults | filled, schema)):
            return types.ElicitResult(action="accept", content=defaults | filled)
        message = f"{params.message}\nThat did not fit: {'; '.join(errors)}."
    return types.ElicitResult(action="cancel")


def _consent(words: str) -> Question:
    options = [QuestionOption(label=label) for label in (_ACCEPT, _DECLINE)]
    return Question(id=_CONSENT_ID, question=words, options=options)


def _question(name: str, field: dict[str, Any], is_needed: bool) -> Question:
    words = ": ".join(filter(None, (field.get("title") or name, field.get("description"))))
    if (default := field.get("default")) is not None:
        labels = (label for label, value in _choices(field).items() if value == default)
        words += f" (default: {next(labels, default)})"
    elif not is_needed:
        words += " (optional)"
    options = [QuestionOption(label=label) for label in _choices(field)]
    is_list = field.get("type") == "array"
    return Question(id=name, question=words, options=options, multi_select=is_list)


def _choices(field: dict[str, Any]) -> dict[str, Any]:
    """The values that a field can take, by their labels."""
    if field.get("type") == "boolean":
        return {"Yes": True, "No": False}
    field = field.get("items", field)
    titled = [each for each in field.get("oneOf") or field.get("anyOf") or () if "const" in each]
    values = [each["const"] for each in titled] or field.get("enum", [])
    labels = [each.get("title") for each in titled] or field.get("enumNames") or values
    if len(set(labels)) != len(values) or not all(labels):
        labels = values
    return {str(label) or "(empty)": value for label, value in zip(labels, values, strict=True)}


def _given(answers: Answers, name: str) -> list[str]:
    answer = answers.get(name, ())
    return [each for each in ([answer] if isinstance(answer, str) else answer) if each]


def _value(field: dict[str, Any], given: Sequence[str]) -> Any:
    """What cannot be converted stays text, for validation to name."""
    choices = {label.casefold(): value for label, value in _choices(field).items()}
    values = [choices.get(each.casefold(), each) for each in given]
    if field.get("type") == "array":
        return values
    if field.get("type") in ("number", "integer", "boolean") and isinstance(values[0], str):
        with suppress(ValueError):
            return json_text.loads(values[0].lower().encode())
    return values[0]
