"""Tracks what a session has read, so that it never overwrites content that it has not seen.

`edit` quotes the text that it replaces, so the file only has to be unchanged since the last read.
`write` replaces every line, so the model must also have seen every line. That is judged from the
`read` results now in the conversation, and from the model's own changes. A result that has been
truncated, altered or summarised counts only for what is left of it. A file that the user attached
counts as read whole, while that message is in the conversation and the file is unchanged.
"""

import hashlib
import io
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from nod.base.errors import ToolError
from nod.base.redaction import redact
from nod.engine import Call, Location, SessionContext
from nod.record import Conversation
from nod.tools.files.text.diffs import common_affix_lengths
from nod.tools.files.text.line_endings import LF, normalize
from nod_protocol import Model
from nod_protocol.record import (
    AssistantMessage,
    Entry,
    FileSeen,
    InnerRequest,
    InnerResult,
    LineRange,
    ToolResult,
    TurnStart,
    UserMessage,
)

_NUMBERED_LINE = re.compile(r"^(\d{1,12})\t(.*)$", re.MULTILINE)


class NotReadError(ToolError):
    """The model has not read the file's current content."""


@dataclass
class _FileState:
    digest: str = ""
    editor_copy: str | None = None
    change: FileSeen | None = None
    """The session's last change."""
    reads: list[str] = field(default_factory=list)
    """The ids of the calls that have read it since."""


@dataclass
class SeenFiles:
    files: dict[str, _FileState] = field(default_factory=dict)
    parents: dict[str, str] = field(default_factory=dict)
    """For each inner call of this turn, the id of the program's call that made it."""
    inner_results: dict[str, str] = field(default_factory=dict)

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case FileSeen(known=list()) as change:
                self.files[change.path] = _FileState(change.digest, change.editor_copy, change)
            case FileSeen() as read:
                file = self.files.setdefault(read.path, _FileState())
                file.digest, file.editor_copy = read.digest, read.editor_copy
                file.reads += filter(None, [read.call_id])
            case InnerRequest(parent_id=parent, call=call):
                self.parents[call.id] = parent
            case InnerResult(result=result):
                self.inner_results[result.call_id] = result.text
            case TurnStart():
                self.parents, self.inner_results = {}, {}


def digest(data: bytes) -> str:
    return hashlib.sha256(normalize(data)).hexdigest()


def stat_digest(path: Location) -> str:
    """The digest for a file that would take seconds to hash. It changes whenever the file does."""
    status = path.real.stat()
    return digest(f"{status.st_ino} {status.st_size} {status.st_ctime_ns}".encode())


def record_seen(
    call: Call,
    path: Location,
    digest: str,
    editor_copy: str | None = None,
    *,
    known: list[LineRange] | None = None,
    since: str | None = None,
) -> None:
    """Record that the session has seen the file. `known` is given for a change, not for a read."""
    fact = FileSeen(
        path=str(path.real),
        digest=digest,
        call_id=call.id,
        known=known,
        since=since,
        editor_copy=editor_copy,
    )
    call.session.append(fact)


def last_editor_copy(session: SessionContext, path: Location) -> str | None:
    return session.fold(SeenFiles).files.get(str(path.real), _FileState()).editor_copy


@dataclass(frozen=True)
class KnownContent:
    """What the model has seen of one file. It is a snapshot, so it is safe to use in a thread."""

    path: Location
    digest: str | None
    pages: Collection[str] = ()
    """The `read` results that are still in the conversation."""
    known: Collection[LineRange] = ()
    """The lines known after its last change, if all their sources are still in the conversation."""
    since: str | None = None
    """The id of the oldest of those calls, which is the first that a summary would remove."""
    secrets: Collection[str] = ()
    attached: Collection[str] = ()
    """The digests of the copies that the user attached."""

    @classmethod
    def of(cls, call: Call, path: Location, secrets: Collection[str]) -> "KnownContent":
        return cls.in_session(call.session, call.id, path, secrets)

    @classmethod
    def in_session(
        cls, session: SessionContext, call_id: str, path: Location, secrets: Collection[str]
    ) -> "KnownContent":
        file = session.fold(SeenFiles).files.get(str(path.real))
        attached = set(_attached_digests(session, path.real))
        if file is None:
            return cls(path, None, attached=attached)
        shown, change = _visible_results(session, call_id), file.change
        reads = [each for each in file.reads if each in shown]
        known, since = [], next(iter(reads), None)
        if change and change.known and change.digest == file.digest:
            oldest = change.since or change.call_id
            if oldest in shown and change.call_id in shown:
                known, since = change.known, oldest
        pages = {shown[each] for each in reads}
        return cls(path, file.digest, pages, known, since, secrets, attached)

    def require_current(self, digest: str) -> None:
        if digest in self.attached:
            return
        if self.digest is None:
            raise NotReadError(f"{self.path} exists, and you have not read it. Read it first.")
        if self.digest != digest:
            raise NotReadError(f"{self.path} has changed since you read it. Read it again first.")

    def first_unknown(self, data: bytes) -> tuple[int, bytes] | None:
        """The number and the text of a line of the current `data` that the model does not know."""
        if self.attached and digest(data) in self.attached:
            return None
        text = normalize(data)
        at = self._known_flags(text).find(0)
        return None if at < 0 else (at + 1, next(islice(io.BytesIO(text), at, None)))

    def after_edit(self, before: bytes, after: bytes) -> list[LineRange]:
        """The known lines after an edit. A resized region is known only if all of it was before."""
        before, after = normalize(before), normalize(after)
        flags, count = self._known_flags(before), _count_lines(after)
        if len(flags) != count:
            head, tail = common_affix_lengths(before, after)
            first = before.count(LF, 0, head)
            kept = _count_lines(before[len(before) - tail :].partition(LF)[2])
            is_known = 0 not in flags[first : len(flags) - kept]
            flags[first : len(flags) - kept] = bytes([is_known]) * (count - first - kept)
        runs = re.finditer(b"\1+", flags)
        return [LineRange(first=run.start() + 1, last=run.end()) for run in runs]

    def _known_flags(self, text: bytes) -> bytearray:
        """For each line, 1 if it is known."""
        flags = bytearray(_count_lines(text))
        for lines in self.known:
            flags[lines.first - 1 : lines.last] = b"\1" * (lines.last - lines.first + 1)
        shown: dict[int, set[str]] = defaultdict(set)
        for page in self.pages:
            for number, line in _NUMBERED_LINE.findall(page):
                shown[int(number)].add(line)
        for number, raw in enumerate(islice(io.BytesIO(text), max(shown, default=0)), 1):
            if texts := shown.get(number):
                line = raw.decode(errors="replace").removesuffix("\n")
                forms = line, line.removesuffix("\r")
                if any(each in texts or redact(each, self.secrets) in texts for each in forms):
                    flags[number - 1] = 1
        return flags


def all_lines(data: bytes) -> list[LineRange]:
    count = _count_lines(normalize(data))
    return [LineRange(first=1, last=count)] if count else []


def _count_lines(text: bytes) -> int:
    return text.count(LF) + (text[-1:] not in (b"", LF))


def _attached_digests(session: SessionContext, path: Path) -> Iterator[str]:
    for message in session.fold(Conversation).messages:
        for part in message.content if isinstance(message, UserMessage) else ():
            if part.type == "document" and _is_uri_of(part.uri, path):
                yield digest(part.text.encode(errors="replace"))


def _is_uri_of(uri: str, path: Path) -> bool:
    named = unquote(uri.removeprefix("file://"))
    return named.startswith("/") and "\0" not in named and os.path.realpath(named) == str(path)


def _visible_results(session: SessionContext, call_id: str) -> dict[str, str]:
    """The result text by call id, for the calls that the author of that call could see.

    Results of the same reply are not visible yet. A program sees those of its own inner calls.
    """
    shown: dict[str, str] = {}
    for message in session.fold(Conversation).messages:
        if isinstance(message, AssistantMessage):
            shown.update((each.id, "") for each in message.calls)
        elif isinstance(message, ToolResult):
            shown[message.call_id] = message.text
    seen = session.fold(SeenFiles)
    if program := seen.parents.get(call_id):
        results = seen.inner_results.items()
        shown.update(each for each in results if seen.parents.get(each[0]) == program)
    return shown
