"""The links between a record's entries: what caused each, and which summary superseded it."""

from collections.abc import Iterable, Iterator, Mapping

from nod_protocol import Model, record
from nod_protocol.record import AssistantMessage, Entry, Span, ToolResult, UserMessage


class EntryLinks:
    """Maps each entry's `seq` to that of its source, and of the summary that hides it."""

    def __init__(self, entries: Iterable[Entry[Model]]) -> None:
        self.source: dict[int, int] = {}
        self.hidden_by: dict[int, int] = {}
        self._calls: dict[str, int] = {}  # The latest entry about each call.
        self._latest: dict[type[Model], int] = {}
        self._shown: dict[int, Span] = {}  # The span that each visible message covers.
        for entry in entries:
            self._apply(entry.seq, entry.data)

    def _apply(self, seq: int, data: Model) -> None:
        if (source := self._source_of(data)) is not None:
            self.source[seq] = source
        self._latest[type(data)] = seq
        self._calls |= dict.fromkeys(_call_ids(data), seq)
        if isinstance(data, UserMessage) and data.supersedes:
            self._hide(data.supersedes, seq)
            self._shown[seq] = data.supersedes
        elif isinstance(data, UserMessage | AssistantMessage | ToolResult):
            self._shown[seq] = Span(first=seq, last=seq)

    def _source_of(self, data: Model) -> int | None:
        match data:
            case record.InnerRequest():
                return self._calls.get(data.parent_id)
            case AssistantMessage() | record.StepEnd():
                return self._latest.get(record.StepStart)
            case UserMessage(source="summary") | record.SummaryEnd():
                return self._latest.get(record.SummaryStart)
            case UserMessage() | record.StepStart() | record.SummaryStart() | record.TurnEnd():
                return self._latest.get(record.TurnStart)
        return self._calls.get(ids[0]) if (ids := _call_ids(data)) else None

    def _hide(self, span: Span, summary: int) -> None:
        for seq, own in list(self._shown.items()):
            if span.first <= own.first and own.last <= span.last:
                self.hidden_by[seq] = summary
                del self._shown[seq]


def follow_links(links: Mapping[int, int], seq: int) -> Iterator[int]:
    """The chain of entries that starts at the one `seq` links to."""
    while seq in links:
        yield (seq := links[seq])


def backlinks(links: Mapping[int, int], seq: int) -> list[int]:
    """The entries that link to `seq`."""
    return sorted(other for other, linked in links.items() if linked == seq)


def _call_ids(data: Model) -> list[str]:
    match data:
        case AssistantMessage():
            return [call.id for call in data.calls]
        case record.InnerRequest():
            return [data.call.id]
        case record.InnerCall(call=inner) | record.InnerResult(result=inner):
            return [inner.call_id]
        case record.Decision() | record.ToolCall() | ToolResult():
            return [data.call_id]
    return []
