"""Faults in a message's envelope and shape."""

from ..framing import rewrites
from ..messages import has_id
from ..planting import (
    ASK,
    ELICIT,
    NEW,
    PROMPT,
    RESUME,
    Fault,
    adds,
    crashes,
    edits_call,
    edits_response,
    edits_result,
    encodes,
    error,
    line,
    omits,
    replies,
    sets,
    with_id,
)
from .planting import PING, as_in_v1, is_update, plant


def repeats_open_id(method, echo):
    """A second request goes out, in the same write, under the id of an open one."""

    def encode(message):
        again = {"jsonrpc": "2.0", "id": message.get("id"), "method": echo, "params": {}}
        return (line(message) + (line(again) if message.get("method") == method else "")).encode()

    return encodes(encode)


def edits_pong(change):
    return edits_response(PING, lambda message, _: change(message))


def one_id_for_all(self, message):
    """The agent has not yet answered the prompt when the client next calls."""
    self.to_agent(message)
    if self.request_of(message) and not self.state.get("called"):
        (self.state["called"],) = (id_ for id_, name in self.methods.items() if name == PROMPT)
        self.call("_example.org/ping", {}, id=self.state["called"])


as_in_v1(
    "transport-stays",
    *("transport-newline", "transport-only-messages", "transport-large-line"),
    *("transport-fragments", "transport-separators", "transport-stray-output", "transport-stderr"),
    *("transport-agent-exit", "jsonrpc-error-object", "jsonrpc-one-response", "jsonrpc-call-kind"),
    *("jsonrpc-notification-unanswered", "schema-future-fields", "extension-method-prefix"),
    *("extension-request-answered", "extension-method-not-found", "extension-trace-keys"),
    *("extension-notification-ignored", "extension-meta-accepted", "update-unknown-kind"),
    *("update-flood", "elicitation-unadvertised-mode"),
)

plant(
    "minimal",
    "transport-utf8",
    rewrites("ü".encode(), "ü".encode("latin-1")),
    rewrites("ß".encode(), b"\xc3"),  # Half a character.
    rewrites(b"dich", b"\xed\xa0\xbc\xed\xbc\x8d"),  # Each surrogate by itself.
)
plant(
    "minimal",
    "transport-one-line",
    encodes(lambda message: line(message, indent=2).encode()),
    rewrites(b'"params": ', b'"params":\r\n'),
    rewrites(b'"error"', b'\n"error"'),
)
plant(
    "minimal",
    "jsonrpc-version",
    rewrites(b'"2.0"', b'"1.0"'),
    rewrites(b'"jsonrpc": "2.0"', b'"jsonrpc": 2.0'),
    edits_pong(lambda message: message.pop("jsonrpc")),
)
plant(
    "minimal",
    "jsonrpc-result-or-error",
    edits_pong(lambda message: message.update(result=None)),
    edits_pong(lambda message: message.update(result={}, error=None)),
    edits_pong(lambda message: message.pop("error")),
)
plant(
    "minimal",
    "jsonrpc-id-echoed",
    edits_pong(lambda message: message.update(id=str(message["id"]))),
    edits_pong(lambda message: message.update(id=message["id"] + 10_000)),
    edits_pong(lambda message: message.update(id=[message["id"]])),
)
plant("minimal", "jsonrpc-id-type", *map(with_id, (None, 1.5, True, [1])))
plant(
    "minimal",
    "jsonrpc-id-unique",
    repeats_open_id(PROMPT, "session/list"),
    repeats_open_id(RESUME, "_example.org/ping"),
)
plant("lost-answer", "jsonrpc-id-unique", Fault(from_client=one_id_for_all))
plant("extensions", "jsonrpc-id-string", crashes(has_id("request one")))
plant("extensions", "jsonrpc-id-zero", crashes(has_id(0)))
plant("extensions", "jsonrpc-id-reused", crashes(has_id(77)))
plant(
    "minimal",
    "schema-params",
    adds(PROMPT, "prompt", {"type": "text"}),
    omits("initialize", "info"),
    edits_call("initialize", lambda params, _: params["capabilities"].update(auth=True)),
)
plant(
    "permissions",
    "schema-results",
    edits_result(ASK, lambda result, _: result.update(_meta="a string")),
    edits_result(ASK, lambda result, _: result["outcome"].update(_meta=[])),
)
plant("elicitation", "schema-results", edits_result(ELICIT, lambda r, _: r.update(_meta=1)))
plant(
    "minimal",
    "extension-no-custom-fields",
    edits_call("initialize", lambda params, _: params["info"].update(os="x")),
    edits_call("initialize", lambda params, _: params["capabilities"].update(terminal=True)),
    sets(PROMPT, messageId="my own"),
)
plant(
    "minimal",
    "extension-custom-values",
    adds(NEW, "mcpServers", {"type": "sse", "name": "n", "url": "https://mcp.example.invalid/"}),
    adds(PROMPT, "prompt", {"type": "selection", "text": ""}),
)
plant(
    "permissions",
    "extension-custom-values",
    replies('"_nod_later"', result={"outcome": {"outcome": "denied"}}),
)
plant(
    "minimal",
    "extension-advertised",
    edits_call("initialize", lambda params, _: params["capabilities"].pop("_meta")),
)
plant("generated", "generated-updates", crashes(is_update(sessionUpdate="terminal_update")))
plant("generated", "generated-requests", crashes(f'"{ASK}"'))
plant("elicitation", "elicitation-form", replies('"mode": "form"', error=error(-32602)))
as_in_v1(
    *("elicitation-content", "elicitation-defaults", "elicitation-id-opaque"),
    *("elicitation-unknown-id", "elicitation-finished-id", "elicitation-no-prefetch"),
)
