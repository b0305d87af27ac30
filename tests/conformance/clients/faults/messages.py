"""Faults in reading messages, in answering them, and in their shapes."""

import json
import os
import subprocess

from .planting import (
    NEW,
    PROMPT,
    READ,
    Fault,
    adds,
    also_calls,
    contains,
    crashes,
    drops,
    edits_call,
    edits_response,
    edits_result,
    encodes,
    error,
    intercepts,
    line,
    plant,
    plant_each,
    replies,
    second_time,
    sets,
    with_id,
)


def short_reads(self):
    while chunk := os.read(self.agent.stdout.fileno(), 65536):
        if not chunk.endswith(b"\n") and len(chunk) < 1000:
            self.crash()
        yield from (chunk + (b"" if chunk.endswith(b"\n") else self.agent.stdout.readline())).split(
            b"\n"
        )


def twice(self, message):
    for _ in range(2 if self.request_of(message) else 1):
        self.to_agent(message)


def splits_lines(self):
    return (part for raw in self.agent.stdout for part in raw.decode().splitlines())


def strict_reader(self, raw):
    return json.loads(raw) if raw.startswith(b"{") else self.crash()


def undrained(_, command):
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)


def reuses_id(proxy, message):
    return "method" in message and message.get("id") in proxy.methods


def is_large(_, message):
    return len(line(message)) > 1_000_000


def has_id(id_):
    return lambda _, message: "method" in message and message.get("id", "none") == id_


plant_each(
    "minimal",
    {
        "jsonrpc-one-response": Fault(from_client=twice),
        "jsonrpc-notification-unanswered": replies('"session/update"', result=None),
        "jsonrpc-call-kind": also_calls("session/cancel", sessionId=...),
        "jsonrpc-id-plain": with_id(1.5),
        "schema-params": [
            adds(PROMPT, "prompt", {"type": "text"}),
            sets(PROMPT, prompt="Hello"),
            edits_call(NEW, lambda p, _: p["mcpServers"][0].update(env={"NAME": "value"})),
            edits_call("initialize", lambda p, _: p["clientCapabilities"].update(terminal="yes")),
        ],
        "schema-results": [
            edits_result(READ, lambda result, _: result.update(_meta="a string")),
            edits_result(READ, lambda result, _: result.update(content=["a", "list"])),
            edits_response(READ, lambda message, _: message.update(result="the text")),
        ],
        "extension-no-custom-fields": [
            edits_call("initialize", lambda p, _: p["clientInfo"].update(os="x")),
            edits_call(PROMPT, lambda p, _: p["prompt"][0].update(language="de")),
            edits_result(READ, lambda result, _: result.update(encoding="utf-8")),
            encodes(lambda m: line(m | {"sentAt": 0}).encode()),
        ],
        "extension-method-prefix": also_calls("editor/hello"),
        "extension-trace-keys": sets(PROMPT, _meta={"traceparent": "my own"}),
        "extension-advertised": edits_call(
            "initialize", lambda p, _: p["clientCapabilities"].pop("_meta")
        ),
    },
)

plant_each(
    "strain",
    {
        "transport-large-line": [crashes(is_large), replies(is_large, error=error(-32600))],
        "transport-fragments": Fault(lines_from_agent=short_reads),
        "transport-stray-output": Fault(read=strict_reader),
        "jsonrpc-id-string": crashes(has_id("request one")),
        "jsonrpc-id-reused": crashes(reuses_id),
        "schema-future-fields": replies("fieldOfALaterVersion", error=error(-32602)),
        "update-unknown-kind": crashes("kind_of_a_later_version"),
        "update-unknown-tool-call": crashes("never-announced"),
        "update-flood": crashes(second_time('"text": ". "')),
        "elicitation-unadvertised-mode": replies("no_such_mode", result={"action": "accept"}),
    },
)

plant("strain", "transport-separators", Fault(lines_from_agent=splits_lines), slow=True)
plant("strain", "transport-stderr", Fault(start=undrained), slow=True)
plant("strain", "jsonrpc-id-zero", drops(has_id(0)), slow=True)
plant("agent-exit", "transport-agent-exit", Fault(agent_ended=lambda _: None), slow=True)

plant("extensions", "extension-request-answered", drops("no_such_method"), slow=True)
plant("extensions", "extension-request-answered", crashes("no_such_method"))
fault = intercepts("no_such_method", lambda proxy, _: proxy.answer({}, error=error(-32601)))
plant("extensions", "extension-request-answered", fault, slow=True)
plant_each(
    "extensions",
    {
        "extension-method-not-found": replies("no_such_method", result={}),
        "extension-notification-ignored": crashes("no_such_notification"),
        "extension-meta-accepted": crashes("example.org/note"),
    },
)

plant(
    "generated",
    "generated-updates",
    crashes(lambda _, m: contains(m, '"tool_call"') and contains(m, '"rawInput"')),
)
plant("generated", "generated-requests", crashes('"fs/write_text_file"'))
