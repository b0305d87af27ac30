"""A session's turns, as a user picks one to go back to."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from nod_protocol import Model
from nod_protocol.record import Entry, SummaryStart, TextPart, TurnFiles, TurnStart, UserMessage


@dataclass(frozen=True)
class TurnSummary:
    number: int
    time: str
    """When it began: ISO 8601, in UTC."""
    prompt: str = ""
    changed_files: int = 0


def summarise_turns(entries: Iterable[Entry[Model]]) -> list[TurnSummary]:
    turns: list[TurnSummary] = []
    is_beginning = False
    for entry in entries:
        match entry.data:
            case TurnStart(turn=number):
                turns.append(TurnSummary(number, entry.time))
                is_beginning = True
            case UserMessage(content=parts, source=source) if is_beginning and source != "context":
                text = "\n".join(part.text for part in parts if isinstance(part, TextPart))
                turns[-1], is_beginning = replace(turns[-1], prompt=text), False
            case SummaryStart(reason="requested") if is_beginning:
                turns[-1], is_beginning = replace(turns[-1], prompt="/compact"), False
            case TurnFiles(changed=count) if turns:  # One that has waited has several.
                turns[-1] = replace(turns[-1], changed_files=turns[-1].changed_files + count)
    return turns
