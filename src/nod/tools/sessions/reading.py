"""`session_event_read`, `session_event_trace` and `session_trace`."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from nod.base.errors import NodError, ToolError
from nod.engine import Call
from nod.system.threads import in_thread
from nod.tools.sessions.links import Links, back, onward
from nod.tools.sessions.visible import SessionTool, VisibleSessions, heading, saved
from nod_protocol import Model
from nod_protocol.record import Entry, Envelope, Report
from nod_protocol.tools.sessions import (
    EntryLink,
    SessionEventReadArguments,
    SessionEventReadResult,
    SessionEventReadTool,
    SessionEventTraceArguments,
    SessionEventTraceResult,
    SessionEventTraceTool,
    SessionTraceArguments,
    SessionTraceResult,
    SessionTraceTool,
)

_LINKS_SHOWN = 40


class EventRead(SessionTool, SessionEventReadTool[Call]):
    async def run(self, arguments: SessionEventReadArguments, call: Call) -> SessionEventReadResult:
        seq = arguments.seq
        first, end = max(0, seq - (arguments.before or 0)), seq + (arguments.after or 0) + 1
        wanted, count = await _entries(self.visible, arguments.session_id, seq, first, end)
        return SessionEventReadResult(
            entries=[_envelope(entry) for entry in wanted], last_seq=count - 1
        )

    def report(self, result: SessionEventReadResult) -> Report:
        lines = [entry.model_dump_json(exclude_defaults=True) for entry in result.entries]
        return Report(text="\n".join([*lines, f"The session's last seq is {result.last_seq}."]))


class EventTrace(SessionTool, SessionEventTraceTool[Call]):
    async def run(
        self, arguments: SessionEventTraceArguments, call: Call
    ) -> SessionEventTraceResult:
        seq = arguments.seq
        entries, _ = await _entries(self.visible, arguments.session_id, seq)
        links = await in_thread(Links, entries)

        def named(seqs: Iterable[int]) -> list[EntryLink]:
            return [EntryLink(seq=each, kind=entries[each].kind) for each in seqs]

        return SessionEventTraceResult(
            entry=EntryLink(seq=seq, kind=entries[seq].kind),
            came_from=named(onward(links.source, seq)),
            led_to=named(back(links.source, seq)),
            supersedes=named(back(links.hidden_by, seq)),
            superseded_by=named(onward(links.hidden_by, seq)),
        )

    def report(self, result: SessionEventTraceResult) -> Report:
        rows = {
            "Entry": [result.entry],
            "Came from": result.came_from,
            "Led to": result.led_to,
            "Supersedes": result.supersedes,
            "Superseded by": result.superseded_by,
        }
        return Report(text="\n".join(f"{name}: {_listed(links)}" for name, links in rows.items()))


class Trace(SessionTool, SessionTraceTool[Call]):
    async def run(self, arguments: SessionTraceArguments, call: Call) -> SessionTraceResult:
        line = [await self.visible.find(arguments.session_id)]
        family = {line[0].id}  # Records that were edited by hand could form a ring.
        with suppress(ToolError):  # The line ends at a parent that is deleted or hidden.
            while (parent := line[-1].parent) and parent not in family:
                line.append(await self.visible.find(parent))
                family.add(parent)
        tree = line[:1]
        for member in tree:
            for child in await self.visible.index.children(member.id):
                if child.id not in family:
                    family.add(child.id)
                    with suppress(ToolError):
                        tree.append(await self.visible.find(child.id))
        return SessionTraceResult(
            session=saved(line[0]),
            ancestors=[saved(each) for each in line[1:]],
            descendants=[saved(each) for each in tree[1:]],
        )

    def report(self, result: SessionTraceResult) -> Report:
        lines = [heading(result.session)]
        for name, some in (("Ancestors", result.ancestors), ("Descendants", result.descendants)):
            lines += [f"{name}:" if some else f"{name}: none", *map(heading, some)]
        return Report(text="\n".join(lines))


async def _entries(
    visible: VisibleSessions,
    session_id: str | None,
    seq: int,
    first: int = 0,
    end: int | None = None,
) -> tuple[Sequence[Entry[Model]], int]:
    """A visible session's entries, all or from `first` to `end`, and their count. `seq` is one."""
    entries: Sequence[Entry[Model]]
    if not session_id or session_id == visible.session.id:
        entries, count = visible.own_entries[first:end], len(visible.own_entries)
    else:
        await visible.require(session_id)
        try:
            if end is None:
                count = len(entries := await visible.index.read(session_id))
            else:
                entries, count = await visible.index.read_range(session_id, first, end)
        except NodError as error:
            raise ToolError(str(error)) from None
    if seq >= count:
        raise ToolError(f"There is no such entry. Give a seq from 0 to {count - 1}.")
    return entries, count


def _envelope(entry: Entry[Model]) -> Envelope:
    if isinstance(entry.data, Envelope):  # Of a kind that this version passes over.
        return entry.data
    data = _without_bytes(entry.data.model_dump(mode="json"))
    return Envelope(
        seq=entry.seq, time=entry.time, kind=entry.kind, data=data, ignorable=entry.ignorable
    )


def _without_bytes(value: Any) -> Any:
    match value:
        case {"type": "image" | "blob", "data": str(encoded)}:
            return {**value, "data": f"({len(encoded):,} characters of base64)"}
        case dict():
            return {key: _without_bytes(item) for key, item in value.items()}
        case list():
            return [_without_bytes(item) for item in value]
    return value


def _listed(links: list[EntryLink]) -> str:
    names = [f"{link.seq} {link.kind}" for link in links]
    if len(names) > _LINKS_SHOWN:
        half = _LINKS_SHOWN // 2
        names[half:-half] = [f"({len(names) - _LINKS_SHOWN} more)"]
    return ", ".join(names) or "nothing"
