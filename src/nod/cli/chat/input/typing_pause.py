"""Keeps a question or a picker from taking keys that were meant for the draft."""

import time

import anyio
from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer

_PAUSE_SECONDS = 0.6
_MID_MESSAGE_SECONDS = 1.5
"""A user who stops to think would otherwise answer with the next letters, such as a last `s`."""


class TypingPause:
    def __init__(self, draft: Buffer) -> None:
        self._draft = draft
        self._edited = 0.0
        draft.on_text_changed += self._note_edit

    async def wait(self) -> None:
        app, presses = get_app(), [None]

        def on_key_press(_: object) -> None:
            presses.append(None)

        app.key_processor.before_key_press += on_key_press
        try:
            while presses or self.is_mid_message:
                presses.clear()
                # In two halves: if the loop was held up, waiting keys are read between them.
                await anyio.sleep(_PAUSE_SECONDS / 2)
                await anyio.sleep(_PAUSE_SECONDS / 2)
        finally:
            app.key_processor.before_key_press -= on_key_press

    @property
    def is_mid_message(self) -> bool:
        return bool(self._draft.text) and time.monotonic() - self._edited < _MID_MESSAGE_SECONDS

    def _note_edit(self, _: Buffer) -> None:
        self._edited = time.monotonic()
