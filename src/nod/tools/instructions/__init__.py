"""Gives the model the `AGENTS.md` files that apply, and records what it was given.

Files that apply at the first turn go into the system prompt, which then stays fixed. A file that
changes later, or is in a folder that a later call touches, is sent as a new message.
"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from nod.base.redaction import redact
from nod.config.instructions import FILE_NAME, instruction_paths, project_root, read_instructions
from nod.engine import Services, SessionContext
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
class _SentInstructions:
    """The text of each file in the model's context. A summary or a refusal removes messages."""

    opening: dict[str, str] = field(default_factory=dict)
    messages: dict[str, Entry[Instructions]] = field(default_factory=dict)
    _before_turn: dict[str, Entry[Instructions]] = field(default_factory=dict)

    @property
    def texts(self) -> dict[str, str]:
        return self.opening | {path: entry.data.text for path, entry in self.messages.items()}

    def has(self, path: str) -> bool:
        return path in self.opening or path in self.messages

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
        self._cwd = services.session.workspace.cwd
        self._tools = services.registry.tools
        self._gate = services.gate
        self._secrets = services.secrets
        home = services.storage.personal_home
        folders = [Path(services.environment.variables.get("HOME", "/")), home] if home else []
        self._personal_files = [folder / FILE_NAME for folder in folders]
        self._warned: set[Path] = set()

    @cached_property
    def _project_root(self) -> Path:
        return project_root(self._cwd)

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        paths = [
            *self._personal_files,
            *instruction_paths(session.workspace.cwd, self._project_root),
        ]
        if fact.recorded:
            self._send_changes(
                session, [*paths, *map(Path, session.fold(_SentInstructions).messages)]
            )
            section = fact.recorded.get(_SECTION, "")
        else:
            for path, text in self._changed(session, paths):
                session.append(Instructions(path=path, text=text, place="opening"))
            section = "\n\n".join(
                _format(*file) for file in session.fold(_SentInstructions).opening.items()
            )
        return fact.model_copy(update={"sections": {**fact.sections, _SECTION: section}})

    async def on_tool_before(self, fact: ToolBefore, session: SessionContext) -> ToolBefore:
        where = fact.arguments.get(self._tools[fact.name].spec.location or "")
        if isinstance(where, str) and "\0" not in where:
            parts = Path(os.path.normpath(session.workspace.absolute(where))).parts
            path = Path(*parts[:_MAX_PATH_DEPTH])  # Listing its folders takes quadratic time.
            # The working folder's own file is checked once a turn, not at every call.
            self._send_changes(session, instruction_paths(path, session.workspace.cwd)[1:])
        return fact

    def _send_changes(self, session: SessionContext, paths: Iterable[Path]) -> None:
        for path, text in self._changed(session, paths):
            session.append(Instructions(path=path, text=text, place="message"))
            session.tell(_format(path, text) if text else f"{path} no longer applies.")

    def _changed(self, session: SessionContext, paths: Iterable[Path]) -> Iterator[tuple[str, str]]:
        """Yields each new or changed file. Record each before the next, as they share a budget."""
        budget = session.settings.limits.project_instructions
        for path in dict.fromkeys(paths):
            if not os.path.isfile(path) and not session.fold(_SentInstructions).has(str(path)):
                continue
            others = session.fold(_SentInstructions).texts
            given = others.pop(str(path), "")
            used = sum(len(text.encode()) for text in others.values())
            text = self._read(session, path, None if budget is None else max(budget - used, 0))
            if text != given:
                yield str(path), text

    def _read(self, session: SessionContext, path: Path, max_bytes: int | None) -> str:
        if not os.path.isfile(path):
            return ""
        # A project's symlink must not get a file such as the user's keys sent to a model.
        real = path.resolve()
        is_inside = real.is_relative_to(self._project_root.resolve()) and ".git" not in real.parts
        if path not in self._personal_files and not is_inside:
            return self._warn_once(
                session, path, "is left out: it links to a file outside the project."
            )
        if restriction := self._gate.read_restriction(path):
            return self._warn_once(session, path, f"is left out: {restriction}.")
        try:
            text, was_cut = read_instructions(path, max_bytes)
        except OSError as error:
            return self._warn_once(session, path, f"cannot be read: {error.strerror}.")
        if "\0" in text:
            return self._warn_once(session, path, "is left out: it is not UTF-8. Save it as that.")
        if was_cut:
            advice = "Raise the limit with --context-limit project_instructions=BYTES."
            self._warn_once(session, path, f"has been cut to {max_bytes} bytes. {advice}")
        return redact(text, self._secrets)

    def _warn_once(self, session: SessionContext, path: Path, problem: str) -> str:
        if path not in self._warned:
            self._warned.add(path)
            session.warn(f"{path} {problem}")
        return ""


def _format(path: str, text: str) -> str:
    return f"Follow these instructions, from {path}:\n\n{text}"
