"""Faults in reading and writing files."""

import contextlib
import os

from .planting import (
    READ,
    WRITE,
    Fault,
    edits_request,
    edits_response,
    error,
    is_request,
    plant_each,
    replies,
    rewrites_text,
)


def empty_if_missing(message, _):
    if message.pop("error", None):
        message["result"] = {"content": ""}


def ascii_only(text):
    return text.encode("ascii", "replace").decode()


def unquotes(params):
    params["path"] = params["path"].replace("%20", " ")


def is_new(params):
    return not os.path.exists(params["path"])


def has_buffers(save):
    """`save(lines, line_end)` is the text that an open file gets. Other files are written well."""

    def from_agent(self, message):
        params, open_files = message.get("params", {}), self.state.setdefault("open", set())
        open_files |= {each["path"] for each in params.get("toolCall", {}).get("locations", ())}
        if message.get("method") == WRITE and params["path"] in open_files:
            with open(params["path"], "rb") as file:
                line_end = "\r\n" if b"\r\n" in file.read() else "\n"
            params["content"] = save(params["content"].split("\n"), line_end)
        self.to_client(message)

    return Fault(from_agent=from_agent)


def keeps_the_tail(params):
    with contextlib.suppress(FileNotFoundError), open(params["path"]) as file:
        params["content"] += file.read()[len(params["content"]) :]


plant_each(
    "files",
    {
        "fs-read": rewrites_text(READ, "content", lambda text: text.replace("\n", " ")),
        "fs-read-unicode": rewrites_text(READ, "content", ascii_only),
        "fs-read-line": edits_request(READ, lambda p: "limit" in p or p.pop("line", None)),
        "fs-read-limit": edits_request(READ, lambda p: "line" in p or p.pop("limit", None)),
        "fs-read-line-limit": edits_request(
            READ, lambda p: {"line", "limit"} <= p.keys() and p.update(limit=p["limit"] - p["line"])
        ),
        "fs-read-short": replies(
            is_request(READ, lambda p: p.get("limit", 0) > 5), error=error(-32602)
        ),
        "fs-read-empty": rewrites_text(READ, "content", lambda text: text or "\n"),
        "fs-read-missing": edits_response(READ, empty_if_missing),
        "fs-read-odd-path": edits_request(READ, unquotes),
        "fs-read-line-ends": rewrites_text(READ, "content", lambda text: text.replace("\r", "")),
        "fs-read-large": rewrites_text(READ, "content", lambda text: text[:65536]),
        "fs-write-creates": [
            replies(is_request(WRITE, is_new), error=error(-32002)),
            replies(is_request(WRITE, is_new), result={}),
            edits_request(WRITE, lambda p: is_new(p) and p.update(content="")),
            edits_request(WRITE, lambda p: is_new(p) and p.update(path=p["path"] + ".tmp")),
        ],
        "fs-write-replaces": edits_request(WRITE, keeps_the_tail),
        "fs-write-empty": replies(is_request(WRITE, lambda p: not p["content"]), result=None),
        "fs-write-unicode": rewrites_text(WRITE, "content", ascii_only),
        "fs-write-line-ends": rewrites_text(WRITE, "content", lambda text: text.replace("\r", "")),
        "fs-write-missing-folder": replies("not/yet", error=error(-32002)),
    },
)
plant_each(
    "editor",
    {
        "fs-write-open-file": [
            has_buffers(
                lambda lines, end: "".join(each + end for each in lines)
            ),  # CodeCompanion's way.
            has_buffers(lambda lines, end: end.join(lines)),  # It harms only a CRLF file.
            has_buffers(lambda lines, _: "\n".join(lines).rstrip()),
            replies(f'"{WRITE}"', result={}),
        ]
    },
)
