"""Faults in the bytes and the envelope of a message."""

from .planting import (
    NEW,
    PROMPT,
    READ,
    Fault,
    edits_call,
    edits_response,
    encodes,
    error,
    line,
    plant,
    plant_each,
    replies,
    sets,
    with_id,
)


def ends_prompt_with(ending):
    def from_client(self, message):
        if message.get("method") != PROMPT:
            return self.to_agent(message)
        self.to_agent(line(message).strip().encode() + ending)
        return self.crash()

    return Fault(from_client=from_client)


def prints(raw):
    return edits_call(NEW, lambda _, proxy: proxy.to_agent(raw))


def rewrites(old, new):
    return encodes(lambda message: line(message).encode().replace(old, new))


def answers_with_id(change):
    return edits_response(READ, lambda message, _: message.update(id=change(message["id"])))


plant_each(
    "minimal",
    {
        "transport-utf8": [
            encodes(lambda m: line(m).encode("latin-1")),
            rewrites("ß".encode(), b"\xc3"),  # Half a character.
            rewrites(b"dich", b"\xed\xa0\xbc\xed\xbc\x8d"),  # Each surrogate by itself.
        ],
        "transport-one-line": [
            encodes(lambda m: line(m, indent=2).encode()),
            rewrites(b'"params": ', b'"params":\r\n'),
            rewrites(b'"result"', b'\n"result"'),
        ],
        "transport-newline": [ends_prompt_with(ending) for ending in (b"", b"\r", b" ")],
        "transport-only-messages": [
            prints(b"debug: hello\n"),
            prints(b'{"level": "info"}\n'),
            prints(b"Content-Length: 90\r\n\r\n"),
            encodes(lambda m: line(m).encode("utf-8-sig")),
            sets(PROMPT, _meta={"cost": float("nan")}),
        ],
        "jsonrpc-version": [
            rewrites(b'"2.0"', b'"1.0"'),
            rewrites(b'"2.0"', b"2.0"),
            edits_response(READ, lambda m, _: m.pop("jsonrpc")),
        ],
        "jsonrpc-result-or-error": [
            edits_response(READ, lambda m, _: m.update(error=None)),
            edits_response(READ, lambda m, _: m.update(error=error(-32603))),
            edits_response(READ, lambda m, _: m.pop("result")),
        ],
        "jsonrpc-id-echoed": [answers_with_id(str), answers_with_id(lambda id_: id_ + 1)],
        "jsonrpc-id-type": [with_id(True), with_id([1]), with_id({"number": 1})],
    },
)
plant("strain", "jsonrpc-id-echoed", rewrites(b'"id": "78"', b'"id": 78'), "jsonrpc-id-string")
plant_each(
    "extensions",
    {
        "jsonrpc-error-object": [
            replies("no_such_method", error={"code": -32601}),
            replies("no_such_method", error={"code": -32601, "message": None}),
        ],
    },
)
for shape in ("No such method", {"code": "-32601", "message": "No."}):
    fault = replies("no_such_method", error=shape)
    plant("extensions", "jsonrpc-error-object", fault, "extension-method-not-found")
