"""The prompt history, for the up arrow and Ctrl-R."""

import logging
from collections.abc import Callable
from pathlib import Path

from prompt_toolkit.history import FileHistory

from nod.cli.chat.input.pastes import MAX_DRAFT_CHARACTERS, Pastes
from nod.record.prompt_history import add_to_history, history_file

_log = logging.getLogger("nod.cli")


class SessionHistory(FileHistory):
    """Saves each item with the id of the session that it was typed in."""

    def __init__(self, home: Path, session_id: Callable[[], str], pastes: Pastes) -> None:
        self._path = history_file(home)
        self._session_id = session_id
        self._pastes = pastes
        super().__init__(self._path)

    def store_string(self, string: str) -> None:
        # A paste's label would mean nothing to a later nod.
        if len(string := self._pastes.expand(string)) > MAX_DRAFT_CHARACTERS:
            return
        try:
            add_to_history(self._path, self._session_id(), string)
        except OSError as error:  # The prompt must still be sent.
            _log.warning("The history cannot be saved: %s", error)
