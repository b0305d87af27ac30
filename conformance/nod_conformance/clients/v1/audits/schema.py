"""Audits of messages against the strict schema, and of the rules for extensions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError

from nod_conformance.clients.audits.registry import Audits
from nod_conformance.core.findings import Finding, judge
from nod_conformance.core.transcript import Line, Transcript
from nod_protocol.base import problems

audits = Audits()

# The protocol's own names, from its unstable schema and from version 2. They are not custom.
VERSION_2_METHODS = {"auth/login", "auth/logout", "terminal/cancel", "tool_call/cancel"}
_UNSTABLE_METHODS = {
    *("mcp/message", "providers/disable", "providers/list", "providers/set"),
    *("session/archive", "session/fork", "session/options", "session/set_model"),
    *("session/status", "session/unarchive", "quota/status"),
}
_UNSTABLE_FIELDS = {
    "ClientCapabilities": {"session"},
    "InitializeRequest": {"clientCapabilities", "clientInfo"},  # A client of both versions.
    "ClientSessionCapabilities": {"cursors", "promptSuggestions"},
    "ListSessionsRequest": {"archived"},
    "LoadSessionRequest": {"configOptions"},
    "NewSessionRequest": {"configOptions"},
    "ResumeSessionRequest": {"configOptions"},
}
_JSONRPC_KEYS = {"jsonrpc", "id", "method", "params", "result", "error"}

_TRACE_KEYS = {
    "traceparent": re.compile(r"[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}(-.*)?"),
    "tracestate": re.compile(r"\s*|[^=,]+=.*"),
    "baggage": re.compile(r"\s*|[^=,]+=.*"),
}


def _results(transcript: Transcript) -> Iterator[tuple[Line, Line]]:
    for request, answer in transcript.responses():
        if request.method in transcript.methods and "result" in answer.body and not answer.is_error:
            yield request, answer


def _validation_errors(parse: partial[Any]) -> str:
    try:
        parse(lenient=False)
    except ValidationError as error:
        return problems(error)
    return ""


@audits.per_transcript("schema-params")
def params(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(*transcript.methods):
        method = transcript.methods[call.method]
        found = _validation_errors(partial(method.parse_params, call.body.get("params")))
        yield judge(method.side != "client", f"{call.method} is not an agent's method.", call)
        yield judge(not found, f"In {call.method}, {found}", call)


@audits.per_transcript("schema-results")
def results(transcript: Transcript) -> Iterator[Finding]:
    for request, answer in _results(transcript):
        result = answer.body["result"]
        if result is None and request.method == "fs/write_text_file":
            result = {}  # The protocol's documentation shows null, and its schema an object.
        found = _validation_errors(partial(transcript.methods[request.method].parse_result, result))
        yield judge(not found, f"In the result of {request.method}, {found}", request, answer)


@audits.per_transcript("extension-no-custom-fields")
def custom_fields(transcript: Transcript) -> Iterator[Finding]:
    methods = transcript.methods
    shapes = [(c, methods[c.method].parse_params, c.params) for c in transcript.calls(*methods)]
    shapes += [(a, methods[r.method].parse_result, a.result) for r, a in _results(transcript)]
    for line, parse, value in shapes:
        found = sorted(line.body.keys() - _JSONRPC_KEYS)
        with suppress(ValidationError):
            found += _undefined_fields(parse(value), value)
        yield judge(not found, f"The protocol does not define {', '.join(found)}.", line)


def _undefined_fields(parsed: Any, value: Any) -> Iterator[str]:
    """The keys of `value` that are not fields of the models that it was parsed into."""
    if isinstance(parsed, list) and isinstance(value, list) and len(parsed) == len(value):
        for pair in zip(parsed, value, strict=True):
            yield from _undefined_fields(*pair)
    elif isinstance(parsed, BaseModel) and isinstance(value, dict):
        shape = type(parsed)
        fields = {field.alias: name for name, field in shape.model_fields.items()}
        for key, inner in value.items():
            if key in fields:
                yield from _undefined_fields(getattr(parsed, fields[key]), inner)
            elif parsed.model_extra is None and key not in _UNSTABLE_FIELDS.get(shape.__name__, ()):
                yield f"{shape.__name__}.{key}"


def _custom_calls(transcript: Transcript) -> list[Line]:
    known = transcript.methods.keys() | _UNSTABLE_METHODS | VERSION_2_METHODS
    return [call for call in transcript.calls() if call.method not in known]


@audits.per_transcript("extension-method-prefix")
def method_prefix(transcript: Transcript) -> Iterator[Finding]:
    for call in _custom_calls(transcript):
        yield judge(call.method.startswith("_"), f"ACP has no method {call.method}.", call)


@audits.per_transcript("extension-advertised")
def advertised(transcript: Transcript) -> Iterator[Finding]:
    is_advertised = any(_meta_objects(transcript.client_capabilities()))
    for call in _custom_calls(transcript):
        evidence = [*transcript.calls("initialize")[:1], call]
        yield judge(is_advertised, f"It calls {call.method}, and advertises nothing.", *evidence)


@audits.per_transcript("extension-trace-keys")
def trace_keys(transcript: Transcript) -> Iterator[Finding]:
    for line in transcript.client_lines():
        for meta in _meta_objects(line.body):
            for key in meta.keys() & _TRACE_KEYS.keys():
                fits = isinstance(meta[key], str) and _TRACE_KEYS[key].fullmatch(meta[key])
                yield judge(fits, f"Its {key} is something else.", line)


def _meta_objects(value: Any) -> Iterator[dict[str, Any]]:
    pending = [value]
    while pending:
        match pending.pop():
            case dict(mapping):
                if isinstance(meta := mapping.get("_meta"), dict):
                    yield meta
                pending += [inner for key, inner in mapping.items() if key != "_meta"]
            case list(sequence):
                pending += sequence
