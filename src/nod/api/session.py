"""An open session."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import get_args

import anyio
from pydantic import TypeAdapter

from nod.api.turn import Output, Result, Run, Turn
from nod.base.errors import SessionBusy, SessionNotFound, SettingsError
from nod.base.events import Event
from nod.base.redaction import redact
from nod.engine import Command, SessionContext
from nod.engine.slash_commands import command_in
from nod.engine.structured_output import StructuredOutput
from nod.engine.summary import summarise_now
from nod.engine.turn import answer
from nod.providers import Catalog, Choice, LanguageModel
from nod.runtime.history import History
from nod_protocol import Model
from nod_protocol.record import (
    Entry,
    Mode,
    ModeChoice,
    ModelChoice,
    Part,
    StopReason,
    TextPart,
    Title,
    UserMessage,
)

Prompt = str | Sequence[Part]

_LONGEST_TITLE = 80
_COMPACT = Command(
    "Summarise the conversation so far, to free the model's context", hint="what to keep"
)


class Session:
    """One conversation and its record. Get one from `Agent.new_session` or `Agent.open_session`."""

    def __init__(
        self,
        context: SessionContext,
        catalog: Catalog,
        model: str | LanguageModel | None,
        on_close: Callable[[], object],
    ) -> None:
        self._context = context
        self._catalog = catalog
        self._given = model
        saved = context.state.model
        self._chosen = model or (catalog.spelled(saved) if saved else catalog.default())
        self._opened: tuple[str, LanguageModel] | None = None
        self._on_close = on_close
        self._run: Run | None = None
        self._is_closed = False
        self._released: anyio.Event | None = None

    @property
    def id(self) -> str:
        return self._context.id

    @property
    def cwd(self) -> Path:
        return self._context.workspace.cwd

    @property
    def entries(self) -> Sequence[Entry[Model]]:
        """The whole record, superseded entries included."""
        return tuple(self._context.record.entries)

    @property
    def model(self) -> str | None:
        """The id of the model that the next turn uses; None while nothing selects one."""
        return self._chosen.id if isinstance(self._chosen, LanguageModel) else self._chosen

    @property
    def models(self) -> list[Choice]:
        """The models to choose from. Finding them never waits on the network."""
        given = self._given.id if isinstance(self._given, LanguageModel) else self._given
        saved = self._context.state.model
        return self._catalog.choices(self.model, given, saved)

    @property
    def mode(self) -> Mode:
        return self._context.mode

    @property
    def preset(self) -> str | None:
        """The name of the preset that chooses its tools, which is saved with it."""
        return self._context.settings.preset

    @property
    def commands(self) -> Mapping[str, Command]:
        """The slash commands that a prompt may start with."""
        return {"compact": _COMPACT, **self._context.commands}

    def set_model(self, model: str) -> None:
        """Use another model from the next turn on, and save the choice."""
        is_given = isinstance(self._given, LanguageModel) and self._given.id == model
        self._context.append(ModelChoice(model=model if is_given else self._catalog.full_id(model)))
        self._chosen = self._given if is_given else model

    def set_mode(self, mode: Mode) -> None:
        """Use another permission mode from the next call on, and save the choice."""
        if mode not in (modes := get_args(Mode.__value__)):
            raise SettingsError(f"There is no mode {mode!r}. Choose from: {', '.join(modes)}.")
        self._context.append(ModeChoice(mode=mode))

    async def prompt(self, prompt: Prompt, *, output: type[Output] | None = None) -> Result[Output]:
        """Run one turn to its end. Raises `TurnError` if it fails.

        With `output`, such as a pydantic model, the answer is checked and given as `.output`.
        """
        async with self.stream(prompt, output=output) as turn:
            return await turn.result()

    def stream(self, prompt: Prompt, *, output: type[Output] | None = None) -> Turn[Output]:
        """Start one turn, to be read event by event."""
        parts: list[Part] = [TextPart(text=prompt)] if isinstance(prompt, str) else list(prompt)
        message = UserMessage(source="user", content=parts)
        if output is None:
            return self._answer(message)
        adapter = TypeAdapter(output)
        return self._answer(message, StructuredOutput(adapter.json_schema(), adapter.validate_json))

    def cancel(self) -> None:
        """Stop the running turn, if there is one."""
        if self._run is not None:
            self._run.cancel()

    async def close(self) -> None:
        """Stop all of the session's work, and let another process open it."""
        self._require_outside()
        if self._released is not None:
            await self._released.wait()
        elif not self._is_closed:
            self._released = anyio.Event()
            try:
                await self._wind_down()
            finally:
                self._context.release()
                self._on_close()
                self._released.set()

    def _require_outside(self) -> None:
        """Closing waits for the turn and for the watchers, so neither can wait for it."""
        in_turn = self._run is not None and self._run.is_the_caller
        if in_turn or self._context.watchers.have_the_caller:
            raise SessionBusy(
                "A session cannot be closed from inside its turn or its watchers. "
                "Use `cancel`, or leave it to the code that opened the session."
            )

    def _history(self) -> AsyncIterator[Event]:
        return History(self._context.index).of(self.entries)

    def _answer(
        self, message: UserMessage, shaped: StructuredOutput[Output] | None = None
    ) -> Turn[Output]:
        name, rest = command_in(message) or ("", "")
        if shaped is None and name == "compact":
            return Turn(self._start(partial(summarise_now, self._context, rest.strip())))

        async def work() -> StopReason:
            context = self._context
            if context.state.title is None and (title := _title(message, context.secrets)):
                context.append(Title(title=title))
            return await (shaped.answer if shaped else answer)(self._context, message)

        return Turn(self._start(work), shaped)

    def _start(self, work: Callable[[], Awaitable[StopReason]]) -> Run:
        if self._is_closed:
            raise SessionNotFound(f"The session {self.id} has been closed.")
        if self._is_busy:
            raise SessionBusy(f"The session {self.id} is in a turn. Wait for it, or cancel it.")
        self._run = Run(self._context, self._ready_model, work, after=self._run)
        return self._run

    @property
    def _is_busy(self) -> bool:
        return self._run is not None and self._run.is_going

    async def _ready_model(self) -> None:
        """A model stays open from turn to turn, since it keeps its encoded requests."""
        if isinstance(self._chosen, LanguageModel):
            model = self._chosen
        elif self._opened and self._opened[0] == self._chosen:
            model = self._opened[1]
        else:
            model = self._catalog.open(self._chosen)
            if self._chosen is None:  # The user has signed in since the session was opened.
                self.set_model(model.id)
            self._opened = self.model or model.id, model
        await model.check()
        self._context.model = model
        self._context.learn_secrets()

    async def _wind_down(self) -> None:
        """Everything but letting go of the record."""
        self._is_closed = True
        self.cancel()
        with anyio.CancelScope(shield=True):
            if self._run is not None:
                await self._run.ended.wait()
        await self._context.wind_down()


def _title(message: UserMessage, secrets: set[str]) -> str:
    texts = (part.text for part in message.content if isinstance(part, TextPart))
    first = redact(next(texts, "").strip().partition("\n")[0], secrets)
    line = " ".join(first[: 4 * _LONGEST_TITLE].split())
    return line if len(line) <= _LONGEST_TITLE else line[: _LONGEST_TITLE - 1] + "…"
