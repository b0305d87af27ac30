"""The input line for answering a question, which may come up while the user is typing."""

import anyio
from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.search import stop_search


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

    async def read(self, prompt: str) -> str:
        stop_search()
        self.prompt, self._accepted = prompt, anyio.Event()
        self.buffer.reset()
        get_app().layout.focus(self.buffer)
        get_app().invalidate()
        try:
            await self._accepted.wait()
            return self.buffer.text
        finally:
            self._close()

    def _close(self) -> None:
        self.prompt = ""
        get_app().layout.focus(self._draft)
        get_app().invalidate()
