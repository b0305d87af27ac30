"""What a root session does with a prompt: `/compact`, or a title and then the turn loop."""

from functools import partial
from typing import Any

from nod.base.redaction import redact
from nod.engine import Command
from nod.engine.session import EngineSession
from nod.engine.slash_commands import command_in
from nod.engine.structured_output import StructuredOutput
from nod.engine.summary import summarise_now
from nod.engine.turn import Work, run_prompt
from nod_protocol.record import StopReason, TextPart, Title, UserMessage

MAX_TITLE_CHARACTERS = 80
BUILT_IN_COMMANDS = {
    "compact": Command(
        "Summarise the conversation so far, to free the model's context", hint="what to keep"
    )
}


def work_for(prompt: UserMessage, output: StructuredOutput[Any] | None) -> Work:
    name, rest = command_in(prompt) or ("", "")
    if output is None and name == "compact":
        return partial(summarise_now, focus=rest.strip())

    async def work(session: EngineSession) -> StopReason:
        if session.state.title is None and (title := _title(prompt, session.tree.secrets)):
            session.append(Title(title=title))
        return await (output.run_prompt if output else run_prompt)(session, prompt)

    return work


def _title(prompt: UserMessage, secrets: set[str]) -> str:
    texts = (part.text for part in prompt.content if isinstance(part, TextPart))
    first = redact(next(texts, "").strip().partition("\n")[0], secrets)
    line = " ".join(first[: 4 * MAX_TITLE_CHARACTERS].split())
    return line if len(line) <= MAX_TITLE_CHARACTERS else line[: MAX_TITLE_CHARACTERS - 1] + "…"
