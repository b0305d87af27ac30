"""`subagent` and `subagent_fork`."""

from collections.abc import Iterable
from contextlib import aclosing
from dataclasses import dataclass

from nod.base.errors import ToolError
from nod.base.terminal_text import one_line
from nod.engine import Call, Extension, Services
from nod.engine.children import BRIEFING, Child, Children, from_parent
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


def register(services: Services) -> Iterable[Extension]:
    return DelegationFamily(
        subagent=Subagent(services.children), subagent_fork=SubagentFork(services.children)
    )


@dataclass
class _DelegationTool:
    children: Children

    def report(self, result: SubagentResult) -> Report:
        text = result.answer or "The subagent ended without a message."
        return Report(text=text, details={"session_id": result.session_id})


class Subagent(_DelegationTool, SubagentTool[Call]):
    async def run(self, arguments: SubagentArguments, call: Call) -> SubagentResult:
        async with aclosing(await self.children.new(call.id, _name(arguments), BRIEFING)) as child:
            return await _delegate(child, arguments.prompt, call)


class SubagentFork(_DelegationTool, SubagentForkTool[Call]):
    async def run(self, arguments: SubagentForkArguments, call: Call) -> SubagentResult:
        async with aclosing(await self.children.new(call.id, _name(arguments))) as child:
            child.copy_conversation()
            return await _delegate(child, f"{arguments.prompt}\n\n{_FORK_NOTE}", call)


def _name(arguments: SubagentArguments | SubagentForkArguments) -> str:
    """The user must be able to tell which of several children is asking."""
    return arguments.description or one_line(arguments.prompt, _LONGEST_NAME) or "subagent"


async def _delegate(child: Child, prompt: str, call: Call) -> SubagentResult:
    first, details = len(child.entries), {"session_id": child.context.id}

    def partial_answer() -> str:
        words = last_words(child.entries[first:])
        return f"Its answer so far:\n{words}" if words else "It had said nothing."

    call.so_far = lambda: Report(text=partial_answer(), details=details)
    said = await child.run(from_parent(prompt))
    if said.failure:
        raise ToolError(
            f"The subagent did not finish ({said.failure}). "
            f"Check what it changed before you try again. {partial_answer()}",
            details=details,
        )
    return SubagentResult(answer=said.text, session_id=child.context.id)
