"""Slash commands from Markdown files, and `/init`. A file only ever becomes a prompt."""

from functools import partial
from pathlib import Path

from nod.config.markdown_files import MarkdownFile, read_markdown
from nod.config.places import PassedOver
from nod.engine import Command, Services, SessionContext
from nod.system.threads import in_thread
from nod.tools.markdown_commands.arguments import fill_arguments, shell_note
from nod.tools.markdown_commands.finding import FoundCommands, find_commands
from nod.tools.markdown_commands.offering import CommandOffer
from nod.tools.places import places_of
from nod_protocol.record import PromptAssemble, Watcher

_INIT = Path(__file__).with_name("init.md")


class MarkdownCommands(Watcher[SessionContext]):
    """Reads the folders when the session opens, and again at each turn."""

    def __init__(self, services: Services) -> None:
        settings = services.session.settings
        self._places = places_of(services)
        self._offer = CommandOffer(services.registry.commands)
        self._can_write = settings.capabilities.get("files", True) and not settings.read_only
        self._reported: set[PassedOver] = set()
        self._use(find_commands(self._places))
        services.registry.command_scans.append(self._scan)

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        for each in await self._scan():
            if each.is_fault and each not in self._reported:
                self._reported.add(each)
                session.warn("A command is skipped.", f"{each.path}: {each.reason}.")
        return fact

    async def _scan(self) -> list[PassedOver]:
        self._use(found := await in_thread(find_commands, self._places))
        return found.passed_over

    def _use(self, found: FoundCommands) -> None:
        commands = {
            name: Command(
                file.description, partial(_expand, file), file.fields.get("argument-hint")
            )
            for name, (_, file) in found.files.items()
        }
        if self._can_write:
            init = Command("Draft an AGENTS.md for this project", _expand_init, "what to cover")
            commands.setdefault("init", init)
        self._offer.replace(commands)


async def _expand(file: MarkdownFile, typed: str) -> str:
    text = fill_arguments(file, typed, numbers_in_prose=True) or file.description
    return f"The user's command above stands for this request:\n\n{text}{shell_note(file.body)}"


async def _expand_init(typed: str) -> str:
    return await _expand(read_markdown(_INIT), typed)
