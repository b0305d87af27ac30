"""The tools `session_event_read`, `session_event_trace` and `session_trace`."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from nod.base.errors import ToolError
from nod.engine import Call
from nod.system.threads import in_thread
from nod.tools.sessions.links import EntryLinks, backlinks, follow_links
from nod.tools.sessions.visible import SessionTool, as_saved_session, format_session
from nod_protocol import Model
from nod_protocol.record import Entry, Envelope, Report
from nod_protocol.tools import sessions
from nod_protocol.tools.sessions import EntryLink, SessionEventReadResult, SessionTraceResult

_MAX_SHOWN_LINKS = 40


class EventRead(SessionTool, sessions.SessionEventReadTool[Call]):
    async def run(
        self, arguments: sessions.SessionEventReadArguments, call: Call
    ) -> SessionEventReadResult:
        seq = arguments.seq
        first, end = max(0, seq - (arguments.before or 0)), seq + (arguments.after or 0) + 1
        wanted, count = await self.visible.read(arguments.session_id, seq, first, end)
        return SessionEventReadResult(entries=list(map(_envelope, wanted)), last_seq=count - 1)

    def report(self, result: SessionEventReadResult) -> Report:
        lines = [entry.model_dump_json(exclude_defaults=True) for entry in result.entries]
        return Report(text="\n".join([*lines, f"The session's last seq is {result.last_seq}."]))


class EventTrace(SessionTool, sessions.SessionEventTraceTool[Call]):
    async def run(
        self, arguments: sessions.SessionEventTraceArguments, call: Call
    ) -> sessions.SessionEventTraceResult:
        seq = arguments.seq
        entries, _ = await self.visible.read(arguments.session_id, seq)
        links = await in_thread(EntryLinks, entries)
        kinds = {each.seq: each.kind for each in entries}

        def entry_links(seqs: Iterable[int]) -> list[EntryLink]:
            return [EntryLink(seq=each, kind=kinds[each]) for each in seqs]

        return sessions.SessionEventTraceResult(
            entry=EntryLink(seq=seq, kind=kinds[seq]),
            came_from=entry_links(follow_links(links.source, seq)),
            led_to=entry_links(backlinks(links.source, seq)),
            supersedes=entry_links(backlinks(links.hidden_by, seq)),
            superseded_by=entry_links(follow_links(links.hidden_by, seq)),
        )

    def report(self, result: sessions.SessionEventTraceResult) -> Report:
        rows = {
            "Entry": [result.entry],
            "Came from": result.came_from,
            "Led to": result.led_to,
            "Supersedes": result.supersedes,
            "Superseded by": result.superseded_by,
        }
        lines = (f"{name}: {_format_links(links)}" for name, links in rows.items())
        return Report(text="\n".join(lines))


class SessionTrace(SessionTool, sessions.SessionTraceTool[Call]):
    async def run(
        self, arguments: sessions.SessionTraceArguments, call: Call
    ) -> SessionTraceResult:
        chain = [await self.visible.find(arguments.session_id)]
        seen = {chain[0].id}  # Edited records could form a cycle.
        with suppress(ToolError):  # Stop at a parent that is deleted or hidden.
            while (parent := chain[-1].parent) and parent not in seen:
                chain.append(await self.visible.find(parent))
                seen.add(parent)
        tree = chain[:1]
        for member in tree:
            for child in await self.visible.index.children(member.id):
                if child.id not in seen:
                    seen.add(child.id)
                    with suppress(ToolError):
                        tree.append(await self.visible.find(child.id))
        session, *ancestors = map(as_saved_session, chain)
        descendants = [as_saved_session(each) for each in tree[1:]]
        return SessionTraceResult(session=session, ancestors=ancestors, descendants=descendants)

    def report(self, result: SessionTraceResult) -> Report:
        lines = [format_session(result.session)]
        for name, related in (("Ancestors", result.ancestors), ("Descendants", result.descendants)):
            lines += [f"{name}:" if related else f"{name}: none", *map(format_session, related)]
        return Report(text="\n".join(lines))


def _envelope(entry: Entry[Model]) -> Envelope:
    if isinstance(entry.data, Envelope):  # A kind that this version does not know.
        return entry.data
    data = _omit_base64(entry.data.model_dump(mode="json"))
    return Envelope(
        seq=entry.seq,
        time=entry.time,
        kind=entry.kind,
        data=data,
        ignorable=entry.ignorable,
        version=entry.version if entry.version > 1 else None,
    )


def _omit_base64(value: Any) -> Any:
    match value:
        case {"type": "image" | "blob", "data": str(encoded)}:
            return {**value, "data": f"({len(encoded):,} characters of base64)"}
        case dict():
            return {key: _omit_base64(item) for key, item in value.items()}
        case list():
            return [_omit_base64(item) for item in value]
    return value


def _format_links(links: list[EntryLink]) -> str:
    names = [f"{link.seq} {link.kind}" for link in links]
    if len(names) > _MAX_SHOWN_LINKS:
        half = _MAX_SHOWN_LINKS // 2
        names[half:-half] = [f"({len(names) - _MAX_SHOWN_LINKS} more)"]
    return ", ".join(names) or "nothing"
