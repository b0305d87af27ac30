"""Refuses a change that would destroy a secret, or save the redaction placeholder in its place."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from nod.base.errors import ToolError
from nod.base.redaction import PLACEHOLDER, loses_secret
from nod.engine import Location
from nod.system.no_links import open_resolved
from nod.tools.files import limits
from nod.tools.files.context import FileContext
from nod_protocol import Model
from nod_protocol.record import Entry, FileSeen, InnerResult, TextPart, ToolResult, UserMessage

_BARE_PLACEHOLDER = re.compile(
    rb"(?<![\w\])])" + re.escape(PLACEHOLDER.encode())
)  # Not `keys[secret]`.


def require_secrets_kept(files: FileContext, path: Location, before: bytes, after: bytes) -> None:
    if loses_secret(before, after, files.secrets):
        raise ToolError(
            f"{path} holds a secret that you see as {PLACEHOLDER}, and this change would destroy "
            "it. Nothing was changed. Use edit on the text around it."
        )
    # A copy made with `read` and `write` gains the placeholder. Source code may have it too.
    if (
        PLACEHOLDER.encode() not in after
        or _BARE_PLACEHOLDER.search(before)
        or not _BARE_PLACEHOLDER.search(after)
    ):
        return
    if any(map(_saw_redaction, files.entries)):
        raise ToolError(
            f"{PLACEHOLDER} stands for a secret that you are not shown, and {path} would get that "
            "word and not the secret. Nothing was changed. Copy the secret with a command such as "
            "cp or mv, or refer to its variable. If you mean the word itself, use a command."
        )


def _saw_redaction(entries: Sequence[Entry[Model]]) -> bool:
    """Whether the model was shown the placeholder, other than from a file that contains it."""
    facts = [entry.data for entry in list(entries)]
    read = {each.call_id: each.path for each in facts if isinstance(each, FileSeen)}
    return any(
        PLACEHOLDER in text and not (call_id in read and _file_has_placeholder(read[call_id]))
        for fact in facts
        for call_id, text in _texts(fact)
    )


def _texts(fact: object) -> Iterator[tuple[str, str]]:
    match fact:
        case ToolResult(code=None) as result:
            yield result.call_id, result.text
        case InnerResult(result=result):
            yield from _texts(result)
        case UserMessage(content=parts):
            yield from (("", each.text) for each in parts if isinstance(each, TextPart))


def _file_has_placeholder(path: str) -> bool:
    """A command may have put a pipe or a link in its place since it was read."""
    if os.path.isfile(path):
        with suppress(OSError), open_resolved(Path(path)) as file:
            return PLACEHOLDER.encode() in file.read(limits.MAX_IN_MEMORY_BYTES)
    return False
