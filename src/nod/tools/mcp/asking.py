"""Puts a server's questions to the session's user, for as long as a request to it runs."""

from collections.abc import Iterator
from contextlib import contextmanager

import anyio

from nod.base import json_text
from nod.base.redaction import redact_json
from nod.engine import Answers, Call
from nod.tools.mcp.context import ServerContext
from nod_protocol.record import Question, Questionnaire

MAX_FORM_BYTES = 50_000


class Asker:
    def __init__(self, server: str, context: ServerContext) -> None:
        self._server = server
        self._context = context
        self._running: list[Call | None] = []
        self._open: set[anyio.CancelScope] = set()

    @contextmanager
    def during(self, call: Call | None) -> Iterator[None]:
        """`call` is None for a prompt. The end of the last request withdraws its questions."""
        self._running.append(call)
        try:
            yield
        finally:
            self._running.remove(call)
            for scope in () if self._running else self._open:
                scope.cancel()

    async def ask(self, message: str, questions: list[Question]) -> Answers | None:
        session, user = self._context.session, self._context.user
        if not (self._running and session and user):
            return None
        call, (first, *rest) = self._running[-1], questions
        subject = f"The MCP server {self._server}"
        words = f"{subject} asks: {message}\n{first.question}"
        questionnaire = Questionnaire(
            session_id=(call.session if call else session).id,
            call_id=call.id if call else "",
            questions=[first.model_copy(update={"question": words}), *rest],
        )
        if len(json_text.dumps(questionnaire)) > MAX_FORM_BYTES:
            detail = f"It is over {MAX_FORM_BYTES:,} bytes long, and was cancelled."
            self._context.warn(f"{subject} has a question that cannot be shown.", detail)
            return None
        shown = redact_json(questionnaire.model_dump(), self._context.secrets, urls=False)
        self._open.add(scope := anyio.CancelScope())
        try:
            with scope:
                answers = await user.ask(Questionnaire.model_validate(shown))
                if answers is None:
                    title = f"{subject} has a question, and nobody can be asked."
                    self._context.warn(title, message, by_detail=True)
                return answers
            return None
        finally:
            self._open.remove(scope)
