"""The input line for answering a question, which may come up while the user is typing."""

import anyio
from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer

_PAUSE_SECONDS = 0.6


class AnswerLine:
    def __init__(self, draft: Buffer) -> None:
        self.buffer = Buffer(multiline=False)
        self.prompt = ""
        self._draft = draft
        self._accepted = anyio.Event()

    @property
    def is_open(self) -> bool:
        return bool(self.prompt)

    def accept(self) -> None:
        """Return the focus to the draft at once, so that the keys after Enter go there."""
        self._accepted.set()
        self._close()

    async def read(self, prompt: str, ignore_typeahead: bool) -> str:
        if ignore_typeahead:
            await self._wait_for_typing_pause()
        self.prompt, self._accepted = prompt, anyio.Event()
        self.buffer.reset()
        get_app().layout.focus(self.buffer)
        get_app().invalidate()
        try:
            await self._accepted.wait()
            return self.buffer.text
        finally:
            self._close()

    async def _wait_for_typing_pause(self) -> None:
        """Until the user has paused with the question in view, every key goes to their draft."""
        app, presses = get_app(), [None]

        def on_key_press(_: object) -> None:
            presses.append(None)

        app.key_processor.before_key_press += on_key_press
        try:
            while presses:
                presses.clear()
                # In two halves: if the loop was held up, waiting keys are read between them.
                await anyio.sleep(_PAUSE_SECONDS / 2)
                await anyio.sleep(_PAUSE_SECONDS / 2)
        finally:
            app.key_processor.before_key_press -= on_key_press

    def _close(self) -> None:
        self.prompt = ""
        get_app().layout.focus(self._draft)
        get_app().invalidate()
