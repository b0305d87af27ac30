"""`session_search` and `session_event_search`."""

from nod.base.errors import ToolError
from nod.engine import Call
from nod.record.index import Hit
from nod.tools.sessions.visible import SessionTool, VisibleSessions, heading, saved
from nod_protocol.record import KINDS, AssistantMessage, Report
from nod_protocol.tools.sessions import (
    EntryMatch,
    SessionEventSearchArguments,
    SessionEventSearchResult,
    SessionEventSearchTool,
    SessionMatch,
    SessionSearchArguments,
    SessionSearchResult,
    SessionSearchTool,
)


class Search(SessionTool, SessionSearchTool[Call]):
    async def run(self, arguments: SessionSearchArguments, call: Call) -> SessionSearchResult:
        session = call.session
        found = await self.visible.index.search(
            arguments.query,
            cwd=session.workspace.cwd,
            owners=self.visible.owners,
            without=session.id,
            offset=arguments.offset or 0,
        )
        matches = [
            SessionMatch(session=saved(hit.session), entry=_match(hit)) for hit in found.hits
        ]
        return SessionSearchResult(sessions=matches, next_offset=found.next_offset)

    def report(self, result: SessionSearchResult) -> Report:
        lines = [f"{heading(each.session)}\n  {_line(each.entry)}" for each in result.sessions]
        return _page(lines, result.next_offset)


class EventSearch(SessionTool, SessionEventSearchTool[Call]):
    async def run(
        self, arguments: SessionEventSearchArguments, call: Call
    ) -> SessionEventSearchResult:
        session, kinds = call.session, arguments.kinds or []
        target = await self.visible.find(arguments.session_id)
        found = await self.visible.index.search_entries(
            target.id,
            arguments.query,
            kinds=kinds,
            end=_asking_reply(self.visible) if target.id == session.id else None,
            offset=arguments.offset or 0,
        )
        # An embedding program may have kinds of its own, so a strange one is no mistake by itself.
        known = [kind.name for kind in KINDS]
        if not found.hits and (strange := set(kinds).difference(known)):
            raise ToolError(
                f"Nothing matches, and {min(strange)[:100]!r} is not one of nod's kinds. "
                f"They are: {', '.join(sorted(known))}."
            )
        matches = [_match(hit) for hit in found.hits]
        return SessionEventSearchResult(entries=matches, next_offset=found.next_offset)

    def report(self, result: SessionEventSearchResult) -> Report:
        return _page([_line(each) for each in result.entries], result.next_offset)


def _asking_reply(visible: VisibleSessions) -> int | None:
    """The reply that asked for this search holds the query, and would be its best match."""
    entries = reversed(visible.own_entries)
    return next((each.seq for each in entries if isinstance(each.data, AssistantMessage)), None)


def _match(hit: Hit) -> EntryMatch:
    return EntryMatch(seq=hit.seq, kind=hit.kind, snippet=hit.snippet)


def _line(match: EntryMatch) -> str:
    return f"seq {match.seq}, {match.kind}: {match.snippet}"


def _page(lines: list[str], next_offset: int | None) -> Report:
    if next_offset is not None:
        lines = [*lines, f"There are more. Call again with offset {next_offset}."]
    nothing = "Nothing matches. One entry must hold every word, whole; try fewer or other words."
    return Report(text="\n".join(lines) or nothing)
