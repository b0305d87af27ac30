"""Rewrites the history that a small model is sent at each step. The record stays as it is."""

from dataclasses import dataclass

from nod.engine import CurrentTurn, SessionContext
from nod.tools.small_models.fresh_tries import without_failures
from nod.tools.small_models.relative_paths import with_relative_path
from nod_protocol.record import RequestPrepare, Watcher


@dataclass
class RequestRewrite(Watcher[SessionContext]):
    turn: CurrentTurn

    async def on_request_prepare(
        self, fact: RequestPrepare, session: SessionContext
    ) -> RequestPrepare:
        if fact.purpose != "step" or not self.turn.model.is_small:
            return fact
        # Paths first, since a failed call's note is made from the text of its result.
        messages = [with_relative_path(each, session.workspace.cwd) for each in fact.messages]
        return fact.model_copy(update={"messages": without_failures(messages)})
