"""Record an ACP exchange, and check each message against the schema of its own method.

The official schema's top-level union is of no use here: its extension variants accept anything.
"""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tests.interop.catalog import Catalog

Side = Literal["agent", "client"]
OTHER = {"agent": "client", "client": "agent"}


@dataclass(frozen=True)
class Line:
    """One line of an exchange, as it was sent."""

    sender: Side
    text: str
    connection: int = 0

    @property
    def message(self) -> Any:
        """The line's JSON value; raises `ValueError` unless the line is strict JSON in UTF-8."""
        return json.loads(self.text.encode(), parse_constant=_refuse_constant)


@dataclass(frozen=True)
class Tap:
    """A recording made by `tap.py`."""

    log: Path

    def around(self, *command: str | Path) -> list[str]:
        """Give the command that a client should start in place of the agent's own."""
        program = Path(__file__).with_name("tap.py")
        return [str(word) for word in (sys.executable, "-I", program, self.log, *command)]

    def lines(self) -> list[Line]:
        """Read all that has passed so far."""
        return [Line(**json.loads(entry)) for entry in self.log.read_bytes().splitlines()]


class WireChecker:
    """Judges exchanges by the official schema."""

    def __init__(self, official: Catalog) -> None:
        self._official = official
        self._validators = {}

    def check(self, lines: Iterable[Line], sender: Side | None = None) -> None:
        """Fail unless there are messages, from `sender` if one is given, and all are valid."""
        lines = list(lines)
        assert any(sender in (None, line.sender) for line in lines), "nothing was sent"
        report = "\n".join(self.problems(lines, sender))
        assert not report, report

    def problems(self, lines: Iterable[Line], sender: Side | None = None) -> list[str]:
        """Describe each fault, or only those in the lines of `sender`."""
        found, unanswered = [], {}
        for number, line in enumerate(lines, start=1):
            for fault in self._faults(line, unanswered):
                if sender in (None, line.sender):
                    found.append(f"line {number}, from the {line.sender}: {fault}")
        return found

    def _faults(self, line: Line, unanswered: dict) -> Iterator[str]:
        try:
            message = line.message
        except ValueError as error:
            yield f"not JSON: {error}"
            return
        if not isinstance(message, dict):
            yield "not a JSON object"
            return
        if message.get("jsonrpc") != "2.0":
            yield 'jsonrpc is not "2.0"'
        if "id" in message and (message["id"] is not None or "error" not in message):
            yield from self._mismatch("id", "RequestId", message["id"])

        # Each side of each connection numbers its own requests.
        caller = line.sender if "method" in message else OTHER[line.sender]
        request = (line.connection, caller, json.dumps(message.get("id")))
        if "method" not in message:
            yield from self._response_faults(message, unanswered.pop(request, None))
            return
        yield from self._call_faults(message, line.sender)
        if "id" in message:
            if request in unanswered:
                yield f"the id {message['id']!r} belongs to a request that is still open"
            unanswered[request] = str(message["method"])

    def _call_faults(self, message: dict, sender: Side) -> Iterator[str]:
        name = str(message["method"])
        if method := self._official.methods.get(name):
            if method.side == sender:
                yield f"{name} is for the {OTHER[sender]} to send"
            if bool(method.result) != ("id" in message):
                yield f"{name} must have {'an' if method.result else 'no'} id"
            yield from self._mismatch(f"{name} params", method.params, message.get("params", {}))
        elif not name.startswith("_"):
            yield f"{name} is neither an ACP method nor an extension"

    def _response_faults(self, message: dict, name: str | None) -> Iterator[str]:
        if "id" not in message or ("result" in message) == ("error" in message):
            yield "a response must have an id and either a result or an error"
        elif name is None and (message["id"] is not None or "result" in message):
            yield f"no open request has the id {message['id']!r}"
        elif "error" in message:
            yield from self._mismatch("error", self._official.error, message["error"])
        elif (method := self._official.methods.get(name)) and method.result:
            yield from self._mismatch(f"{name} result", method.result, message["result"])

    def _mismatch(self, title: str, definition: str, value: Any) -> Iterator[str]:
        if definition not in self._validators:
            self._validators[definition] = self._official.validator(definition)
        if not self._validators[definition].is_valid(value):
            # The slower validator is better at saying what is wrong.
            explainer = Draft202012Validator(self._official.schema(definition))
            error = best_match(explainer.iter_errors(value))
            yield f"{title}{error.json_path.removeprefix('$')}: {error.message}"


def closed(catalog: Catalog) -> Catalog:
    """Refuses values and fields that version 2 does not define, such as leftovers of version 1."""

    def close(node: dict) -> dict:
        for key in ("anyOf", "oneOf"):
            if isinstance(node.get(key), list):
                node[key] = [it for it in node[key] if it.get("title") not in ("other", "unknown")]
        if isinstance(node.get("type"), str | list):
            for inner in (*node.get("properties", {}).values(), node.get("items", {})):
                if "$ref" in (text := json.dumps(inner)) and "ErrorData" not in text:
                    inner["unevaluatedProperties"] = False
        return node | {"unevaluatedProperties": False} if "x-method" in node else node

    return replace(
        catalog, definitions=json.loads(json.dumps(catalog.definitions), object_hook=close)
    )


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")
