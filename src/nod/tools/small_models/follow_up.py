"""Sends a small model back when it stops before it has done what the prompt asks."""

import re
from collections.abc import Collection

from nod.engine import SessionContext
from nod.record import Conversation
from nod.tools.small_models.next_call import Guide
from nod.tools.small_models.turn_so_far import turn_so_far
from nod_protocol.record import AssistantMessage, TurnStopping, Watcher

_CLAIMS_A_CHANGE = re.compile(
    r"\b(I|I've|I have) (successfully )?(added|changed|corrected|created|deleted|edited|fixed"
    r"|modified|moved|removed|renamed|replaced|set|updated|wrote|written)\b"
)


class FollowUp(Watcher[SessionContext]):
    """It sends the model back once in a turn for each thing that was asked."""

    def __init__(self, guide: Guide, tools: Collection[str]) -> None:
        self._guide, self._tools = guide, tools
        self._sent: tuple[int, set[str]] = 0, set()

    async def on_turn_stopping(self, fact: TurnStopping, session: SessionContext) -> None:
        conversation = session.fold(Conversation)
        if not self._guide.files.turn.model.is_small or conversation.unanswered:
            return
        if self._sent[0] != fact.turn:
            self._sent = fact.turn, set()
        if (turn := turn_so_far(conversation.messages)) is None:
            return
        wanted, last = await self._guide.next_call(turn), conversation.messages[-1]
        has_acted = any(each.changes or each.tool == "bash" for each in turn.done)
        if wanted and wanted.tool in self._tools and wanted.order.text not in self._sent[1]:
            self._sent[1].add(wanted.order.text)
            session.tell(f"This is not done yet: {wanted.order.text}")
        elif (
            not has_acted
            and isinstance(last, AssistantMessage)
            and _CLAIMS_A_CHANGE.search(last.text)
        ):
            session.warn("The model speaks of a change, but no call of this turn made one.")
