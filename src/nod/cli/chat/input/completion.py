"""Completes slash commands, their arguments and `@path`."""

from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from prompt_toolkit.completion import (
    CompleteEvent,
    Completer,
    Completion,
    ThreadedCompleter,
    merge_completers,
)
from prompt_toolkit.document import Document

from nod import Session
from nod.base.terminal_text import one_line
from nod.cli.chat.input.file_index import FileIndex
from nod.cli.chat.input.mentions import mention, unfinished_mention

_MAX_OFFERED_PATHS = 50
_MAX_SHOWN_CHARACTERS = 56


def can_complete(document: Document) -> bool:
    is_command = document.text.startswith("/") and "\n" not in document.text
    return is_command or bool(unfinished_mention(document.current_line_before_cursor))


def draft_completer(
    session: Callable[[], Session], words_after: Callable[[str], Mapping[str, str]]
) -> Completer:
    """`words_after` gives the arguments of a command, or for "" the commands, described."""
    paths = ThreadedCompleter(_PathCompleter(session))
    return merge_completers([_CommandCompleter(session, words_after), paths])


@dataclass
class _CommandCompleter(Completer):
    session: Callable[[], Session]
    words_after: Callable[[str], Mapping[str, str]]

    async def get_completions_async(
        self, document: Document, event: CompleteEvent
    ) -> AsyncGenerator[Completion, None]:
        if document.text.startswith("/") and " " not in document.text:
            await self.session().refresh_commands()
        for each in self.get_completions(document, event):
            yield each

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        command, _, start = document.text_before_cursor.rpartition(" ")
        is_open = document.text.startswith("/") and " " not in command
        for word, text in self.words_after(command).items() if is_open else ():
            if word.startswith(start):
                yield Completion(one_line(word), -len(start), display_meta=one_line(text, 60))


@dataclass
class _PathCompleter(Completer):
    _session: Callable[[], Session]
    _index: FileIndex | None = None

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterable[Completion]:
        found = unfinished_mention(document.current_line_before_cursor)
        return list(islice(self._paths(*found), _MAX_OFFERED_PATHS)) if found else ()

    def _paths(self, spelt: str, typed: str) -> Iterator[Completion]:
        session, seen = self._session(), {typed} if typed.endswith("/") else set()
        if self._index is None or self._index.root != session.cwd:
            self._index = FileIndex(session.cwd)
        for path in self._index.matches(typed):
            is_safe = path.replace("\u202f", " ").isprintable()  # As in a macOS screenshot's name.
            if is_safe and path not in seen and not session.read_restriction(session.cwd / path):
                seen.add(path)
                is_file = not path.endswith("/")
                text = mention(path, is_finished=is_file) + " " * is_file
                is_long = len(path) > _MAX_SHOWN_CHARACTERS
                shown = f"…{path[1 - _MAX_SHOWN_CHARACTERS :]}" if is_long else path
                yield Completion(text, -len(spelt), display=shown)
