"""What a root session does with a prompt: `/compact`, or a title and then the turn loop."""

from functools import partial
from typing import Any

from nod.base.slash_commands import command_in
from nod.engine import Command
from nod.engine.deferrals import Answer
from nod.engine.session import EngineSession
from nod.engine.structured_output import StructuredOutput
from nod.engine.summary import summarise_now
from nod.engine.turn import Work, run_prompt
from nod.runtime.titles import title_line
from nod_protocol.record import StopReason, TextPart, Title, UserMessage

BUILT_IN_COMMANDS = {
    "compact": Command(
        "Summarise the conversation so far, to free the model's context", hint="what to keep"
    )
}


def work_for(prompt: UserMessage | Answer, output: StructuredOutput[Any] | None) -> Work:
    run = output.run_prompt if output else run_prompt
    if isinstance(prompt, Answer):
        return lambda session: run(session, prompt)
    name, rest = command_in(prompt) or ("", "")
    if output is None and name == "compact":
        return partial(summarise_now, focus=rest.strip())

    async def work(session: EngineSession) -> StopReason:
        if session.state.title is None and (title := _title(prompt, session.tree.secrets)):
            session.append(Title(title=title))
        return await run(session, prompt)

    return work


def _title(prompt: UserMessage, secrets: set[str]) -> str:
    texts = (part.text for part in prompt.content if isinstance(part, TextPart))
    return title_line(next(texts, ""), secrets)
