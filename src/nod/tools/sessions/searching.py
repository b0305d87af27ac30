"""The tools `session_search` and `session_event_search`."""

from nod.base.errors import ToolError
from nod.engine import Call
from nod.record.index import Hit
from nod.tools.sessions.visible import (
    SessionTool,
    VisibleSessions,
    as_saved_session,
    format_session,
)
from nod_protocol.record import KINDS, AssistantMessage, Report
from nod_protocol.tools import sessions
from nod_protocol.tools.sessions import EntryMatch, SessionMatch, SessionSearchResult


class SessionSearch(SessionTool, sessions.SessionSearchTool[Call]):
    async def run(
        self, arguments: sessions.SessionSearchArguments, call: Call
    ) -> SessionSearchResult:
        session = call.session
        found = await self.visible.index.search(
            arguments.query,
            cwd=session.workspace.cwd,
            owners=self.visible.owners,
            without=session.id,
            offset=arguments.offset or 0,
        )
        matches = [
            SessionMatch(session=as_saved_session(hit.session), entry=_match(hit))
            for hit in found.hits
        ]
        return SessionSearchResult(sessions=matches, next_offset=found.next_offset)

    def report(self, result: SessionSearchResult) -> Report:
        lines = [
            f"{format_session(each.session)}\n  {_format_match(each.entry)}"
            for each in result.sessions
        ]
        return _format_page(lines, result.next_offset)


class EventSearch(SessionTool, sessions.SessionEventSearchTool[Call]):
    async def run(
        self, arguments: sessions.SessionEventSearchArguments, call: Call
    ) -> sessions.SessionEventSearchResult:
        session, kinds = call.session, arguments.kinds or []
        target = await self.visible.find(arguments.session_id)
        found = await self.visible.index.search_entries(
            target.id,
            arguments.query,
            kinds=kinds,
            end=_calling_reply_seq(self.visible) if target.id == session.id else None,
            offset=arguments.offset or 0,
        )
        # An embedding program may have kinds of its own, so an unknown kind alone is no error.
        known = [kind.name for kind in KINDS]
        if not found.hits and (unknown := set(kinds).difference(known)):
            raise ToolError(
                f"Nothing matches, and {min(unknown)[:100]!r} is not one of nod's kinds. "
                f"They are: {', '.join(sorted(known))}."
            )
        matches = [_match(hit) for hit in found.hits]
        return sessions.SessionEventSearchResult(entries=matches, next_offset=found.next_offset)

    def report(self, result: sessions.SessionEventSearchResult) -> Report:
        return _format_page([_format_match(each) for each in result.entries], result.next_offset)


def _calling_reply_seq(visible: VisibleSessions) -> int | None:
    """The `seq` of the reply that made this call. It holds the query, so it is not searched."""
    entries = reversed(visible.own_entries)
    return next((each.seq for each in entries if isinstance(each.data, AssistantMessage)), None)


def _match(hit: Hit) -> EntryMatch:
    return EntryMatch(seq=hit.seq, kind=hit.kind, snippet=hit.snippet)


def _format_match(match: EntryMatch) -> str:
    return f"seq {match.seq}, {match.kind}: {match.snippet}"


def _format_page(lines: list[str], next_offset: int | None) -> Report:
    if next_offset is not None:
        lines = [*lines, f"There are more. Call again with offset {next_offset}."]
    nothing = "Nothing matches. One entry must hold every word, whole; try fewer or other words."
    return Report(text="\n".join(lines) or nothing)
