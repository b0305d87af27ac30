"""JSON-RPC 2.0 messages, and their encoding as lines."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

from nod.base import json_limits, json_text
from nod.rpc.framing import HEAD_BYTES, MAX_LINE_BYTES, TAIL_BYTES, Oversize
from nod_protocol import ErrorCode, RpcError

Id = str | int | float | None

_TRAILING_ID = re.compile(rb'"id"\s*:\s*(\d{1,18})\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?}\s*$')


@dataclass(frozen=True, slots=True)
class Request:
    id: Id
    method: str
    params: Any


@dataclass(frozen=True, slots=True)
class Notification:
    method: str
    params: Any


@dataclass(frozen=True, slots=True)
class Response:
    id: Id
    result: Any = None
    error: RpcError | None = None


@dataclass(frozen=True, slots=True)
class Invalid:
    """A line that is not a valid message, with the error to send back."""

    id: Id
    error: RpcError


Message = Request | Notification | Response


def encode(message: Message) -> bytes:
    body: dict[str, Any] = {"jsonrpc": "2.0"}
    if not isinstance(message, Notification):
        body["id"] = message.id
    if not isinstance(message, Response):
        body["method"] = message.method
        if message.params is not None:
            body["params"] = message.params
    elif error := message.error:
        data = {} if error.data is None else {"data": error.data}
        body["error"] = {"code": error.code, "message": error.message, **data}
    else:
        body["result"] = message.result
    return json_text.dumps(body) + b"\n"


def decode(line: bytes | Oversize) -> Message | Invalid | None:
    if isinstance(line, Oversize):
        return _decode_oversize(line)
    try:
        body = json_limits.loads(line.removeprefix(codecs.BOM_UTF8))
    except json_limits.JsonLimitError as error:
        return refusal(line[:HEAD_BYTES], line[-TAIL_BYTES:], str(error))
    except ValueError as error:
        return Invalid(None, RpcError(ErrorCode.PARSE_ERROR, f"The line is not JSON: {error}"))
    if not isinstance(body, dict):
        return _invalid(None, "a message must be one JSON object, and there are no batches")
    if _is_response(body):
        return _decode_response(body)
    if not is_id(body.get("id")):
        return _invalid(None, "id must be a string, a number or null")
    id_, method = body.get("id"), body.get("method")
    if body.get("jsonrpc") != "2.0":
        return _invalid(id_, 'jsonrpc must be "2.0"')
    if not isinstance(method, str):
        return _invalid(id_, "method must be a string")
    params = body.get("params")
    return Request(id_, method, params) if "id" in body else Notification(method, params)


def is_id(value: Any) -> bool:
    return value is None or type(value) in (str, int, float)


def _is_response(body: dict[str, Any]) -> bool:
    return "method" not in body and ("result" in body or "error" in body)


def _decode_response(body: dict[str, Any]) -> Response | None:
    """A malformed response gets no error in reply, or two peers could exchange errors for ever."""
    if not is_id(id_ := body.get("id")):
        return None
    match body.get("error"):
        case None:
            return Response(id_, body.get("result"))
        case {"code": int(code), "message": str(message), **rest}:
            return Response(id_, error=RpcError(code, message, rest.get("data")))
        case other:
            malformed = RpcError(ErrorCode.INTERNAL_ERROR, "The answer is a malformed error", other)
            return Response(id_, error=malformed)


def _decode_oversize(line: Oversize) -> Response | Invalid | None:
    """Reject a request at once, but a response only at the line's end, where its id may be."""
    excess = f"is longer than the limit of {MAX_LINE_BYTES:,} bytes (8 MiB)"
    refused = refusal(line.head, line.tail or b"", excess)
    return refused if isinstance(refused, Response) == (line.tail is not None) else None


def refusal(head: bytes, tail: bytes, excess: str) -> Response | Invalid:
    """The error for a line over a limit. Its id is recovered, so that no caller is left waiting."""
    body = _parse_truncated(head.removeprefix(codecs.BOM_UTF8))
    id_ = body.get("id") if is_id(body.get("id")) else None
    if id_ is None and (last := _TRAILING_ID.search(tail)):
        id_ = int(last[1])
    if not _is_response(body):
        return _invalid(id_, f"the line {excess}")
    return Response(id_, error=RpcError(ErrorCode.INVALID_REQUEST, f"The answer {excess}."))


def _parse_truncated(head: bytes) -> dict[str, Any]:
    for start in (head, head[: json_limits.MAX_DEPTH]):  # The shorter one cannot be too deep.
        with suppress(ValueError):
            # The keys identify the message. A cut value is dropped: it could match another id.
            keys = from_json(start, allow_partial="trailing-strings")
            whole = from_json(start.rstrip(b"0123456789.eE+-"), allow_partial=True)
            return dict.fromkeys(keys) | whole if isinstance(whole, dict) else {}
    return {}


def _invalid(id_: Id, cause: str) -> Invalid:
    return Invalid(id_, RpcError(ErrorCode.INVALID_REQUEST, f"Invalid request: {cause}."))
