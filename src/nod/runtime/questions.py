"""A session's open questions, approvals and forms, and the attached handles that answer them."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar

import anyio

from nod.base.notifier import Notifier
from nod.engine import Answers, Editor
from nod.engine.event_stream import EventStream
from nod.runtime.config import Overrides
from nod_protocol.record import Approval, ApprovalRequest, Questionnaire

Question = TypeVar("Question")
Answer = TypeVar("Answer")
Callback: TypeAlias = Callable[[Question], Awaitable[Answer | None]]


@dataclass(frozen=True, eq=False, repr=False)
class Attachment:
    """What one handle brings: its ways to the user, and what its turns run with."""

    on_permission: Callback[ApprovalRequest, Approval] | None
    on_question: Callback[Questionnaire, Answers] | None
    editor: Editor
    deps: Any = None
    overrides: Overrides = field(default_factory=Overrides)


class AttachedUsers:
    """The engine's `User`. All who are attached are asked, and the first answer wins."""

    def __init__(self, events: EventStream) -> None:
        self.events = events
        self._notifier = Notifier()
        self.attached: list[Attachment] = []
        self.questions: list[ApprovalRequest | Questionnaire] = []
        """Those that are being asked now."""
        self.prompter: Attachment | None = None
        """The handle that started the running turn."""
        self.deps: Any = None
        """The latest turn's, since watchers hear of it late. Before any, the first handle's."""

    def attach(self, attachment: Attachment) -> None:
        if not self.attached and self.prompter is None:
            self.deps = attachment.deps
        self.attached.append(attachment)
        self._notifier.notify()

    def detach(self, attachment: Attachment) -> None:
        self.attached.remove(attachment)
        self._notifier.notify()

    @property
    def editor(self) -> Editor:
        return self.prompter.editor if self.prompter in self.attached else Editor()

    @property
    def takes_questions(self) -> bool:
        return any(each and each.on_question for each in (self.prompter, *self.attached))

    @property
    def takes_approvals(self) -> bool:
        return any(each and each.on_permission for each in (self.prompter, *self.attached))

    async def approve(self, request: ApprovalRequest) -> Approval | None:
        with self._listed(request):
            return await self._ask(request, lambda each: each.on_permission)

    async def ask(self, questionnaire: Questionnaire) -> Answers | None:
        with self._listed(questionnaire):
            return await self._ask(questionnaire, lambda each: each.on_question)

    @contextmanager
    def _listed(self, question: ApprovalRequest | Questionnaire) -> Iterator[None]:
        self.questions.append(question)
        try:
            yield
        finally:
            self.questions = [each for each in self.questions if each is not question]

    async def _ask(
        self,
        question: Question,
        callback_of: Callable[[Attachment], Callback[Question, Answer] | None],
    ) -> Answer | None:
        """None once all have passed. If the prompter could answer and has left, wait for anyone."""
        await self.events.caught_up()  # The user sees a call before being asked about it.
        waits = self.prompter is not None and callback_of(self.prompter) is not None
        asked: list[_Asking[Question, Answer]] = []
        async with anyio.create_task_group() as tasks:
            while all(each.answer is None for each in asked):
                present = list(filter(None, map(callback_of, self.attached)))
                for gone in [each for each in asked if each.callback not in present]:
                    gone.scope.cancel()
                    asked.remove(gone)
                for callback in present:  # Handles often share their agent's.
                    if all(each.callback != callback for each in asked):
                        asked.append(_Asking(callback))
                        tasks.start_soon(asked[-1].run, question, self._notifier)
                if all(each.has_ended for each in asked) and (asked or not waits):
                    break
                await self._notifier.wait()
            tasks.cancel_scope.cancel()
        for each in asked:
            if each.answer is not None:
                return each.answer
        if errors := [each.error for each in asked if each.error]:
            raise errors[0]
        return None


@dataclass(eq=False, repr=False)
class _Asking(Generic[Question, Answer]):
    """One open question, put to one callback."""

    callback: Callback[Question, Answer]
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    answer: Answer | None = None
    error: Exception | None = None
    has_ended: bool = False

    async def run(self, question: Question, notifier: Notifier) -> None:
        try:
            with self.scope:
                self.answer = await self.callback(question)
        except Exception as error:
            self.error = error
        finally:
            self.has_ended = True
            notifier.notify()
