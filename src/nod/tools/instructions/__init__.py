"""Gives the model the `AGENTS.md` files that apply, and notes in the record what it was given.

Those that apply at the first turn go into the system prompt, which then stays as it is. One that
changes later, and one in a folder that the work reaches later, comes as a new message.
"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from nod.base.redaction import redact
from nod.config.instructions import NAME, files_down_to, project_root, read_instructions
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


@dataclass
class _Given:
    """The text that the model has of each file. A summary or a refusal takes messages away."""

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
        self._own = [folder / NAME for folder in folders]
        self._reported: set[Path] = set()

    @cached_property
    def _top(self) -> Path:
        return project_root(self._cwd)

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        paths = [*self._own, *files_down_to(session.workspace.cwd, self._top)]
        if fact.recorded:
            self._tell(session, [*paths, *map(Path, session.fold(_Given).messages)])
            section = fact.recorded.get(_SECTION, "")
        else:
            for path, text in self._changed(session, paths):
                session.append(Instructions(path=path, text=text, place="opening"))
            section = "\n\n".join(_frame(*file) for file in session.fold(_Given).opening.items())
        return fact.model_copy(update={"sections": {**fact.sections, _SECTION: section}})

    async def on_tool_before(self, fact: ToolBefore, session: SessionContext) -> ToolBefore:
        where = fact.arguments.get(self._tools[fact.name].spec.location or "")
        if isinstance(where, str) and "\0" not in where:
            path = Path(os.path.normpath(session.workspace.absolute(where)))
            # The working folder's own file is looked at once a turn, and not at every call.
            self._tell(session, files_down_to(path, session.workspace.cwd)[1:])
        return fact

    def _tell(self, session: SessionContext, paths: Iterable[Path]) -> None:
        for path, text in self._changed(session, paths):
            session.append(Instructions(path=path, text=text, place="message"))
            session.tell(_frame(path, text) if text else f"{path} no longer applies.")

    def _changed(self, session: SessionContext, paths: Iterable[Path]) -> Iterator[tuple[str, str]]:
        """Each file that the model does not have as it is. Record one before taking the next."""
        budget = session.settings.limits.project_instructions
        for path in dict.fromkeys(paths):
            if not os.path.isfile(path) and not session.fold(_Given).has(str(path)):
                continue
            others = session.fold(_Given).texts
            given = others.pop(str(path), "")
            used = sum(len(text.encode()) for text in others.values())
            text = self._read(session, path, None if budget is None else max(budget - used, 0))
            if text != given:
                yield str(path), text

    def _read(self, session: SessionContext, path: Path, most_bytes: int | None) -> str:
        if not os.path.isfile(path):
            return ""
        # A project is not trusted to link to, say, the user's keys and have them sent to a model.
        real = path.resolve()
        is_inside = real.is_relative_to(self._top.resolve()) and ".git" not in real.parts
        if path not in self._own and not is_inside:
            return self._report(
                session, path, "is left out: it links to a file outside the project."
            )
        if restriction := self._gate.read_restriction(path):
            return self._report(session, path, f"is left out: {restriction}.")
        try:
            text, was_cut = read_instructions(path, most_bytes)
        except OSError as error:
            return self._report(session, path, f"cannot be read: {error.strerror}.")
        if "\0" in text:
            return self._report(session, path, "is left out: it is not UTF-8. Save it as that.")
        if was_cut:
            advice = "Raise the limit with --context-limit project_instructions=BYTES."
            self._report(session, path, f"has been cut to {most_bytes} bytes. {advice}")
        return redact(text, self._secrets)

    def _report(self, session: SessionContext, path: Path, problem: str) -> str:
        if path not in self._reported:
            self._reported.add(path)
            session.warn(f"{path} {problem}")
        return ""


def _frame(path: str, text: str) -> str:
    return f"Follow these instructions, from {path}:\n\n{text}"
