"""Slash commands from Markdown files, and `/init`. A file only ever becomes a prompt."""

from functools import partial
from pathlib import Path

from nod.config.markdown_files import MarkdownFile, read_markdown
from nod.config.places import PassedOver
from nod.engine import Command, Services, SessionContext
from nod.system.threads import in_thread
from nod.tools.markdown_commands.arguments import fill_arguments, shell_note
from nod.tools.markdown_commands.finding import find_commands, menu_text
from nod.tools.places import SkipWarnings, places_of
from nod_protocol.record import PromptAssemble, Watcher

_INIT = Path(__file__).with_name("init.md")


class MarkdownCommands(Watcher[SessionContext]):
    """The folders are read when the session opens, and again at each turn."""

    def __init__(self, services: Services) -> None:
        settings = services.session.settings
        self.commands: dict[str, Command] = {}
        self._places = places_of(services)
        self._can_write = settings.capabilities.get("files", True) and not settings.read_only
        self._passed_over: list[PassedOver] = []
        self._warnings = SkipWarnings("A command is skipped.")
        services.registry.command_files.append(self)

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        await self.scan()
        self._warnings.give(session, self._passed_over)
        return fact

    async def scan(self) -> None:
        found = await in_thread(find_commands, self._places)
        self._passed_over = found.passed_over
        self.commands = {
            name: Command(
                menu_text(file.description),
                partial(_expand, file),
                file.fields.get("argument-hint"),
            )
            for name, (_, file) in found.files.items()
        }
        if self._can_write:
            init = Command("Draft an AGENTS.md for this project", _expand_init, "what to cover")
            self.commands.setdefault("init", init)


async def _expand(file: MarkdownFile, typed: str) -> str:
    text = fill_arguments(file, typed, numbers_in_prose=True) or file.description
    return f"The user's command above stands for this request:\n\n{text}{shell_note(file.body)}"


async def _expand_init(typed: str) -> str:
    return await _expand(read_markdown(_INIT), typed)
