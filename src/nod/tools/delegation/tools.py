"""The tools `subagent` and `subagent_fork`, which run one task in a child agent."""

from contextlib import aclosing
from dataclasses import dataclass

from nod.base.errors import ToolError
from nod.base.terminal_text import one_line
from nod.engine import Call
from nod.engine.children import BRIEFING, Child, Children, from_parent
from nod.record.state import last_words
from nod_protocol.record import Report
from nod_protocol.tools import delegation
from nod_protocol.tools.delegation import SubagentArguments, SubagentForkArguments, SubagentResult

# In the user message: a fork must keep its parent's system prompt to hit the prompt cache.
_FORK_NOTE = "(You are a fork of the agent above. Do only this task, and end with its result.)"
_MAX_NAME_CHARACTERS = 40


@dataclass
class _DelegationTool:
    children: Children

    def report(self, result: SubagentResult) -> Report:
        text = result.answer or "The subagent ended without a message."
        return Report(text=text, details={"session_id": result.session_id})


class Subagent(_DelegationTool, delegation.SubagentTool[Call]):
    async def run(self, arguments: SubagentArguments, call: Call) -> SubagentResult:
        async with aclosing(await self.children.new(call.id, _name(arguments), BRIEFING)) as child:
            return await _delegate(child, arguments.prompt, call)


class SubagentFork(_DelegationTool, delegation.SubagentForkTool[Call]):
    async def run(self, arguments: SubagentForkArguments, call: Call) -> SubagentResult:
        async with aclosing(await self.children.new(call.id, _name(arguments))) as child:
            await child.copy_conversation()
            return await _delegate(child, f"{arguments.prompt}\n\n{_FORK_NOTE}", call)


def _name(arguments: SubagentArguments | SubagentForkArguments) -> str:
    """A label that tells the user which of several children is asking."""
    return arguments.description or one_line(arguments.prompt, _MAX_NAME_CHARACTERS) or "subagent"


async def _delegate(child: Child, prompt: str, call: Call) -> SubagentResult:
    first, details = len(child.entries), {"session_id": child.context.id}

    def partial_answer() -> str:
        text = last_words(child.entries[first:])
        return f"Its answer so far:\n{text}" if text else "It had said nothing."

    call.so_far = lambda: Report(text=partial_answer(), details=details)
    answer = await child.run(from_parent(prompt))
    if answer.failure:
        raise ToolError(
            f"The subagent did not finish ({answer.failure}). "
            f"Check what it changed before you try again. {partial_answer()}",
            details=details,
        )
    return SubagentResult(answer=answer.text, session_id=child.context.id)
