"""`subagent` and `subagent_fork`."""

from collections.abc import Iterable
from contextlib import aclosing
from functools import partial

from nod.base.errors import ToolError
from nod.base.terminal_text import one_line
from nod.engine import Call, ParentLink, Part, SessionContext
from nod.engine.children import BRIEFING, fork, from_parent, new_child, take_turn
from nod.engine.turn import answer
from nod.record.state import last_words
from nod_protocol.record import Report
from nod_protocol.tools.delegation import (
    DelegationFamily,
    SubagentArguments,
    SubagentForkArguments,
    SubagentForkTool,
    SubagentResult,
    SubagentTool,
)

# In the prompt, since a fork's system prompt must stay its parent's for the cache to be hit.
_FORK_NOTE = "(You are a fork of the agent above. Do only this task, and end with its result.)"
_LONGEST_NAME = 40


def equip(session: SessionContext) -> Iterable[Part]:
    return DelegationFamily(subagent=Subagent(), subagent_fork=SubagentFork())


class _ShowsAnswer:
    def report(self, result: SubagentResult) -> Report:
        text = result.answer or "The subagent ended without a message."
        return Report(text=text, details={"session_id": result.session_id})


class Subagent(_ShowsAnswer, SubagentTool[Call]):
    async def run(self, arguments: SubagentArguments, call: Call) -> SubagentResult:
        parent = ParentLink(call.session, call.id, _name(arguments), BRIEFING)
        async with aclosing(new_child(parent)) as child:
            return await _delegate(child, arguments.prompt, call)


class SubagentFork(_ShowsAnswer, SubagentForkTool[Call]):
    async def run(self, arguments: SubagentForkArguments, call: Call) -> SubagentResult:
        parent = ParentLink(call.session, call.id, _name(arguments))
        async with aclosing(new_child(parent)) as child:
            fork(call.session, child)
            return await _delegate(child, f"{arguments.prompt}\n\n{_FORK_NOTE}", call)


def _name(arguments: SubagentArguments | SubagentForkArguments) -> str:
    """The user must be able to tell which of several children is asking."""
    return arguments.description or one_line(arguments.prompt, _LONGEST_NAME) or "subagent"


async def _delegate(child: SessionContext, prompt: str, call: Call) -> SubagentResult:
    first, details = len(child.record.entries), {"session_id": child.id}

    def partial_answer() -> str:
        words = last_words(child.record.entries[first:])
        return f"Its answer so far:\n{words}" if words else "It had said nothing."

    call.so_far = lambda: Report(text=partial_answer(), details=details)
    said = await take_turn(child, partial(answer, child, from_parent(prompt)))
    if said.failure:
        raise ToolError(
            f"The subagent did not finish ({said.failure}). "
            f"Check what it changed before you try again. {partial_answer()}",
            details=details,
        )
    return SubagentResult(answer=said.text, session_id=child.id)
