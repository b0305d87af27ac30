"""Gives the model the instruction files that apply, and records what it was given.

Files that apply at the first turn go into the system prompt, which then stays fixed. A file that
changes later, or is in a folder that a later call touches, is sent as a new message.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from pathlib import Path

from nod.base.redaction import redact
from nod.config.instructions import ALL_NAMES
from nod.engine import Services, SessionContext
from nod.system.paths import resolve
from nod.system.threads import in_thread
from nod.tools.instructions.finding import FoundInstructions, find_instructions, folder_of
from nod.tools.places import places_of
from nod_protocol import Model
from nod_protocol.record import (
    Entry,
    Instructions,
    PromptAssemble,
    Span,
    ToolBefore,
    TurnEnd,
    TurnStart,
    UserMessage,
    Watcher,
)

_SECTION = "instructions"
_MAX_PATH_DEPTH = 256


@dataclass
class SentInstructions:
    """The text of each file in the model's context. A summary or a refusal removes messages."""

    opening: dict[str, str] = field(default_factory=dict)
    messages: dict[str, Entry[Instructions]] = field(default_factory=dict)
    _before_turn: dict[str, Entry[Instructions]] = field(default_factory=dict)

    @property
    def texts(self) -> dict[str, str]:
        return self.opening | {path: entry.data.text for path, entry in self.messages.items()}

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case Instructions(place="opening") as file:
                self.opening[file.path] = file.text
            case Instructions() as file:
                self.messages[file.path] = Entry(entry.seq, entry.time, entry.kind, file)
            case UserMessage(supersedes=Span(last=last)):
                self.messages = {path: it for path, it in self.messages.items() if it.seq > last}
            case TurnStart():
                self._before_turn = self.messages.copy()
            case TurnEnd(stop_reason="refusal"):
                self.messages = self._before_turn


class ProjectInstructions(Watcher[SessionContext]):
    def __init__(self, services: Services) -> None:
        self._places = places_of(services)
        self._find = partial(find_instructions, self._places)
        self._tools = services.registry.tools
        self._secrets = services.secrets
        self._warned: set[Path] = set()

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        sent, cwd = session.fold(SentInstructions), session.workspace.cwd
        reached = filter(None, (folder_of(Path(each)) for each in sent.messages))
        folders = [*self._places.project_folders, *(it for it in reached if cwd in it.parents)]
        found = await in_thread(partial(self._find, dict.fromkeys(folders), personal=True))
        if fact.recorded:
            for path in _withdrawn(sent.texts, found):
                _send(session, path, "")
            for path, text in self._changed(session, found):
                _send(session, path, text)
            section = fact.recorded.get(_SECTION, "")
        else:
            for path, text in self._changed(session, found):
                session.append(Instructions(path=path, text=text, place="opening"))
            section = "\n\n".join(
                _format(*file) for file in session.fold(SentInstructions).opening.items()
            )
        return fact.model_copy(update={"sections": {**fact.sections, _SECTION: section}})

    async def on_tool_before(self, fact: ToolBefore, session: SessionContext) -> ToolBefore:
        where = fact.arguments.get(self._tools[fact.name].spec.location or "")
        if isinstance(where, str) and "\0" not in where:
            # The working folder's own file is checked once a turn, not at every call.
            folders = _folders_below(session.workspace.cwd, session.workspace.absolute(where))
            if any(map(_has_instructions, folders)):
                find = partial(self._find, list(map(Path, folders)), personal=False)
                found = await in_thread(find)
                for name, text in self._changed(session, found):
                    _send(session, name, text)
        return fact

    def _changed(
        self, session: SessionContext, found: FoundInstructions
    ) -> Iterator[tuple[str, str]]:
        """Yields each new or changed file. Record each before the next, as they share a budget."""
        for each in found.passed_over:
            if each.is_fault:
                self._warn_once(session, each.path, f"is left out: {each.reason}.")
        budget = session.settings.limits.project_instructions
        for file in found.files:
            others = session.fold(SentInstructions).texts
            given = others.pop(str(file.path), "")
            data = redact(file.text, self._secrets).encode()
            used = sum(len(text.encode()) for text in others.values())
            room = len(data) if budget is None else max(budget - used, 0)
            if len(data) > room:
                advice = "Raise the limit with --context-limit project_instructions=BYTES."
                self._warn_once(session, file.path, f"has been cut to {room} bytes. {advice}")
            if (text := data[:room].decode(errors="ignore")) != given:
                yield str(file.path), text

    def _warn_once(self, session: SessionContext, path: Path, problem: str) -> None:
        if path not in self._warned:
            self._warned.add(path)
            session.warn(f"{path} {problem}")


def _folders_below(top: Path, path: Path) -> list[str]:
    """Those on the way down to `path`, and `path` itself. None if it is elsewhere."""
    depth = len(top.parts)
    if path.parts[:depth] != top.parts:
        return []
    names = path.parts[depth:_MAX_PATH_DEPTH]  # Listing its folders takes quadratic time.
    return list(accumulate(names, "{}/{}".format, initial=str(top).rstrip("/")))[1:]


def _has_instructions(folder: str) -> bool:
    return any(os.access(f"{folder}/{name}", os.F_OK, follow_symlinks=False) for name in ALL_NAMES)


def _withdrawn(sent: dict[str, str], found: FoundInstructions) -> list[str]:
    """The files that no longer apply. One that was sent under a second name still does."""
    paths = {str(file.path) for file in found.files}
    texts = {resolve(file.path): file.text for file in found.files}
    return [
        path
        for path, text in sent.items()
        if text and path not in paths and texts.get(resolve(path)) != text
    ]


def _send(session: SessionContext, path: str, text: str) -> None:
    session.append(Instructions(path=path, text=text, place="message"))
    session.tell(_format(path, text) if text else f"{path} no longer applies.")


def _format(path: str, text: str) -> str:
    return f"Follow these instructions, from {path}:\n\n{text}"
