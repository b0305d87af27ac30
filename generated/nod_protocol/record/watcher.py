# Generated from the JSON Schemas. Do not edit.
"""The stub of a watcher: one method for each fact, in the one way that the fact is shared."""

from typing import Generic, TypeVar

from nod_protocol.base import Model
from nod_protocol.record import models
from nod_protocol.record.entries import Entry

Session = TypeVar("Session", contravariant=True)


class Watcher(Generic[Session]):
    """Override the facts that you want.

    - Announced: you hear a copy, in order, and the work does not wait. Raise, and you are set aside.
    - Passed through: what you return goes on to the next watcher. Raise, and the call or step fails.
    - Waited on: the work goes on when you return.
    """

    async def on_entry(self, entry: Entry[Model], session: Session) -> None:
        """Announced. An entry has been written."""

    async def on_prompt_assemble(
        self, fact: models.PromptAssemble, session: Session
    ) -> models.PromptAssemble:
        """Passed through. The system prompt is being put together, at the start of a turn."""
        return fact

    async def on_request_prepare(
        self, fact: models.RequestPrepare, session: Session
    ) -> models.RequestPrepare:
        """Passed through. A request is about to go to the model: a step's, a summary's or a review's."""
        return fact

    async def on_tool_before(self, fact: models.ToolBefore, session: Session) -> models.ToolBefore:
        """Passed through. A call is about to be checked. Only a change of `arguments` counts."""
        return fact

    async def on_tool_after(self, fact: models.ToolAfter, session: Session) -> models.ToolAfter:
        """Passed through. A call has run, and its result is about to be recorded. Only a change of `report` counts."""
        return fact

    async def on_turn_stopping(self, fact: models.TurnStopping, session: Session) -> None:
        """Waited on. The model has stopped. A message that is added now makes the turn go on."""

    async def on_session_closing(self, fact: models.SessionClosing, session: Session) -> None:
        """Waited on. The session is about to close; its record is still open."""


PASSED: dict[type[Model], str] = {
    models.PromptAssemble: "on_prompt_assemble",
    models.RequestPrepare: "on_request_prepare",
    models.ToolBefore: "on_tool_before",
    models.ToolAfter: "on_tool_after",
}
WAITED: dict[type[Model], str] = {
    models.TurnStopping: "on_turn_stopping",
    models.SessionClosing: "on_session_closing",
}
