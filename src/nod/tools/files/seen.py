"""What a session has read, so that it never overwrites what it has not.

`edit` names the text that it replaces, so the file need only be as the session last found it.
`write` replaces every line, so the model must also know every line. That is judged by what it has
in front of it: the results of `read` as they stand in the conversation, and its own changes. So a
result counts for no more than is left of it, whoever cut, changed or hid it.
"""

import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice

from nod.base.errors import ToolError
from nod.base.redaction import redact
from nod.engine import Call, Location, SessionContext
from nod.record import Conversation
from nod.tools.files.diffs import shared_ends
from nod.tools.files.line_ends import LF, plain
from nod_protocol import Model
from nod_protocol.record import (
    AssistantMessage,
    Entry,
    FileSeen,
    InnerRequest,
    InnerResult,
    LineRange,
    ToolResult,
)

_NUMBERED_LINE = re.compile(r"^(\d{1,12})\t(.*)$", re.MULTILINE)


class NotRead(ToolError):
    """The model does not have the file as it is now."""


@dataclass
class _File:
    digest: str = ""
    editor_copy: str | None = None
    change: FileSeen | None = None
    """The session's last change."""
    reads: list[str] = field(default_factory=list)
    """The ids of the calls that have read it since."""


@dataclass
class Seen:
    files: dict[str, _File] = field(default_factory=dict)
    parents: dict[str, str] = field(default_factory=dict)
    """For each inner call, the call of the program that made it."""
    inner_results: dict[str, str] = field(default_factory=dict)

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case FileSeen(known=list()) as change:
                self.files[change.path] = _File(change.digest, change.editor_copy, change)
            case FileSeen() as read:
                file = self.files.setdefault(read.path, _File())
                file.digest, file.editor_copy = read.digest, read.editor_copy
                file.reads += filter(None, [read.call_id])
            case InnerRequest(parent_id=parent, call=call):
                self.parents[call.id] = parent
            case InnerResult(result=result):
                self.inner_results[result.call_id] = result.text


def digest(data: bytes) -> str:
    return hashlib.sha256(plain(data)).hexdigest()


def stat_digest(path: Location) -> str:
    """The digest for a file that would take seconds to hash. It changes whenever the file does."""
    status = path.real.stat()
    return digest(f"{status.st_ino} {status.st_size} {status.st_ctime_ns}".encode())


def remember(
    call: Call,
    path: Location,
    digest: str,
    editor_copy: str | None = None,
    *,
    known: list[LineRange] | None = None,
    since: str | None = None,
) -> None:
    """A change gives `known`, and a read does not."""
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
    return session.fold(Seen).files.get(str(path.real), _File()).editor_copy


@dataclass(frozen=True)
class Knowledge:
    """What the model knows of one file. It is a copy, so a thread may work on it."""

    path: Location
    digest: str | None
    pages: Collection[str] = ()
    """The results of `read` that it still has."""
    known: Collection[LineRange] = ()
    """The lines that it knew after its last change, if it still has all that they came from."""
    since: str | None = None
    """The oldest call that these came from. A summary hides the oldest first."""
    secrets: Collection[str] = ()

    @classmethod
    def of(cls, call: Call, path: Location, secrets: Collection[str]) -> "Knowledge":
        file = call.session.fold(Seen).files.get(str(path.real))
        if file is None:
            return cls(path, None)
        shown, change = _shown(call), file.change
        reads = [each for each in file.reads if each in shown]
        known, since = [], next(iter(reads), None)
        if change and change.known and change.digest == file.digest:
            oldest = change.since or change.call_id
            if oldest in shown and change.call_id in shown:
                known, since = change.known, oldest
        pages = {shown[each] for each in reads}
        return cls(path, file.digest, pages, known, since, secrets)

    def require_current(self, digest: str) -> None:
        if self.digest is None:
            raise NotRead(f"{self.path} exists, and you have not read it. Read it first.")
        if self.digest != digest:
            raise NotRead(f"{self.path} has changed since you read it. Read it again first.")

    def first_unknown(self, data: bytes) -> tuple[int, bytes] | None:
        """The number and the text of a line of the current `data` that the model does not know."""
        text = plain(data)
        at = self._flags(text).find(0)
        return None if at < 0 else (at + 1, next(islice(io.BytesIO(text), at, None)))

    def after_edit(self, before: bytes, after: bytes) -> list[LineRange]:
        """If lines move, those from the first change to the last are known if all were before."""
        before, after = plain(before), plain(after)
        flags, count = self._flags(before), _count_lines(after)
        if len(flags) != count:
            head, tail = shared_ends(before, after)
            first = before.count(LF, 0, head)
            kept = _count_lines(before[len(before) - tail :].partition(LF)[2])
            is_known = 0 not in flags[first : len(flags) - kept]
            flags[first : len(flags) - kept] = bytes([is_known]) * (count - first - kept)
        runs = re.finditer(b"\1+", flags)
        return [LineRange(first=run.start() + 1, last=run.end()) for run in runs]

    def _flags(self, text: bytes) -> bytearray:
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


def every_line(data: bytes) -> list[LineRange]:
    count = _count_lines(plain(data))
    return [LineRange(first=1, last=count)] if count else []


def _count_lines(text: bytes) -> int:
    return text.count(LF) + (text[-1:] not in (b"", LF))


def _shown(call: Call) -> dict[str, str]:
    """The calls that the author of `call` had before it, each with its result if it had that too.

    A reply's own results are not yet in the conversation. A program has those of its own calls.
    """
    shown: dict[str, str] = {}
    for message in call.session.fold(Conversation).messages:
        if isinstance(message, AssistantMessage):
            shown.update((each.id, "") for each in message.calls)
        elif isinstance(message, ToolResult):
            shown[message.call_id] = message.text
    seen = call.session.fold(Seen)
    if program := seen.parents.get(call.id):
        results = seen.inner_results.items()
        shown.update(each for each in results if seen.parents.get(each[0]) == program)
    return shown
