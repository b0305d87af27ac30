"""Faults in framing and JSON-RPC."""

import json
import os
import subprocess

from .planting import (
    NEW,
    PROMPT,
    READ,
    Fault,
    also_calls,
    contains,
    crashes,
    drops,
    edits_call,
    edits_response,
    edits_result,
    encodes,
    error,
    line,
    plant,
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


def unterminated(self, message):
    if message.get("method") != PROMPT:
        return self.to_agent(message)
    self.to_agent(line(message).strip().encode())
    return self.crash()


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


def has_id(id_):
    return lambda _, message: "method" in message and message.get("id", "none") == id_


for requirement, fault in {
    "transport-utf8": encodes(lambda m: line(m).encode("latin-1")),
    "transport-one-line": encodes(lambda m: line(m, indent=2).encode()),
    "transport-newline": Fault(from_client=unterminated),
    "transport-only-messages": edits_call(NEW, lambda _, proxy: proxy.to_agent(b"debug: hello\n")),
    "jsonrpc-version": encodes(lambda m: line(m | {"jsonrpc": "1.0"}).encode()),
    "jsonrpc-result-or-error": edits_response(READ, lambda m, _: m.update(error=None)),
    "jsonrpc-one-response": Fault(from_client=twice),
    "jsonrpc-notification-unanswered": replies('"session/update"', result=None),
    "jsonrpc-call-kind": also_calls("session/cancel", sessionId=...),
    "jsonrpc-id-echoed": edits_response(READ, lambda m, _: m.update(id=str(m["id"]))),
    "jsonrpc-id-type": with_id(True),
    "jsonrpc-id-plain": with_id(1.5),
    "schema-params": edits_call(
        PROMPT, lambda params, _: params["prompt"].append({"type": "text"})
    ),
    "schema-results": edits_result(READ, lambda result, _: result.update(_meta="a string")),
    "extension-no-custom-fields": edits_call(
        "initialize", lambda p, _: p["clientInfo"].update(os="x")
    ),
    "extension-method-prefix": also_calls("editor/hello"),
    "extension-trace-keys": sets(PROMPT, _meta={"traceparent": "my own"}),
    "extension-advertised": edits_call(
        "initialize", lambda p, _: p["clientCapabilities"].pop("_meta")
    ),
}.items():
    plant("minimal", requirement, fault)

for requirement, fault in {
    "transport-large-line": crashes(lambda _, message: len(line(message)) > 1_000_000),
    "transport-fragments": Fault(lines_from_agent=short_reads),
    "transport-stray-output": Fault(read=strict_reader),
    "jsonrpc-id-string": crashes(has_id("request one")),
    "jsonrpc-id-reused": crashes(reuses_id),
    "schema-future-fields": replies("fieldOfALaterVersion", error=error(-32602)),
    "update-unknown-kind": crashes("kind_of_a_later_version"),
    "update-unknown-tool-call": crashes("never-announced"),
    "update-flood": crashes(second_time('"text": ". "')),
    "elicitation-unadvertised-mode": replies("no_such_mode", result={"action": "accept"}),
}.items():
    plant("strain", requirement, fault)

plant("strain", "transport-separators", Fault(lines_from_agent=splits_lines), slow=True)
plant("strain", "transport-stderr", Fault(start=undrained), slow=True)
plant("strain", "jsonrpc-id-zero", drops(has_id(0)), slow=True)
plant("agent-exit", "transport-agent-exit", Fault(agent_ended=lambda _: None), slow=True)

plant("extensions", "extension-request-answered", drops("no_such_method"), slow=True)
for requirement, fault in {
    "jsonrpc-error-object": replies("no_such_method", error={"code": -32601}),
    "extension-method-not-found": replies("no_such_method", result={}),
    "extension-notification-ignored": crashes("no_such_notification"),
    "extension-meta-accepted": crashes("example.org/note"),
}.items():
    plant("extensions", requirement, fault)

plant(
    "generated",
    "generated-updates",
    crashes(lambda _, m: contains(m, '"tool_call"') and contains(m, '"rawInput"')),
)
plant("generated", "generated-requests", crashes('"fs/write_text_file"'))
