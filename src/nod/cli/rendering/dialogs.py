"""Permission prompts and the model's questions, independent of how lines are shown and read."""

import json
import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass

from rich.console import Group, RenderableType
from rich.text import Text

from nod import Answers
from nod.base.terminal_text import escape_invisible
from nod.cli.display.formatting import format_path, plural
from nod.cli.display.screen_lock import ScreenLock
from nod.cli.rendering import cards
from nod.cli.rendering.markdown import ReplyMarkdown
from nod.cli.rendering.renderer import LongText, Prefixed, quoted, wrapped
from nod_protocol.record import Approval, ApprovalRequest, Question, Questionnaire

_LONG_COMMAND_LINES = 10
_WORDS = ("yes", "always", "save", "no")
_APPROVALS = {
    "y": Approval(decision="allow"),
    "a": Approval(decision="allow_session"),
    "s": Approval(decision="save_rule"),
}


@dataclass(frozen=True)
class Dialogs:
    screen: ScreenLock
    show: Callable[[RenderableType], None]
    read: Callable[[str, bool], Awaitable[str | None]]
    """Takes a prompt, and whether its question is new, so that keys typed ahead must not answer it.

    Returns None at the end of input.
    """
    take_command: Callable[[str], bool] = lambda line: False
    """Runs a line such as `/diff`, which answers no approval. False for any other line."""

    async def approve(self, request: ApprovalRequest) -> Approval:
        options = _options(request)
        verb = "Accept" if request.access.type == "plan" else "Allow"
        prompt, is_new = f"{verb}? [{'/'.join(options)}]", True
        async with self.screen.hold():
            keys = (Prefixed(f"{k}  ", wrapped(it, "dim"), "accent") for k, it in options.items())
            self.show(Prefixed("? ", Group(*_render_request(request), *keys), "bold yellow"))
            while (line := await self.read(prompt, is_new)) is not None:
                is_new, word = False, line.strip().lower()
                key = word[:1] if word in _WORDS else word
                if key == "n":
                    note = await self.read("Note for the model (optional):", is_new)
                    return Approval(decision="reject", note=(note or "").strip() or None)
                if key in options:
                    return _APPROVALS[key]
                if len(key) > 1 and not self.take_command(line):
                    return Approval(decision="reject", note=line.strip())
        return Approval(decision="reject")

    async def question(self, questionnaire: Questionnaire) -> Answers:
        answers: dict[str, list[str]] = {}
        async with self.screen.hold():
            for question in questionnaire.questions:
                self.show(Prefixed("? ", Group(*_render_question(question)), "bold yellow"))
                line = await self.read("Answer:", not answers)
                while (answer := _parse_answer(question, (line or "").strip())) is None:
                    line = await self.read(f"Choose from 1 to {len(question.options)}:", False)
                answers[question.id] = answer
        return answers


def _render_request(request: ApprovalRequest) -> Iterator[RenderableType]:
    access = request.access
    title = wrapped(escape_invisible(request.card.title), "bold")
    match access.type:
        case "command":
            # The title is the command, shortened; keep only a child agent's name before it.
            agent = request.card.title.partition(" ".join(access.command.split())[:40])[0]
            yield wrapped(escape_invisible(f"{agent}Run in {format_path(access.cwd)}"), "bold")
            yield quoted(LongText(escape_invisible(access.command)), "yellow")
            if (lines := access.command.count("\n") + 1) > _LONG_COMMAND_LINES:
                yield wrapped(f"The command has {plural(lines, 'line')}.", "warning")
        case "edit" | "read":
            yield title
            yield wrapped(escape_invisible(format_path(access.path)), "dim")
            if access.type == "edit" and access.change:
                yield cards.diff(access.change)
        case "fetch":
            yield from (title, quoted(wrapped(escape_invisible(access.url)), "yellow"))
        case "plan":
            yield from (wrapped("The plan", "bold"), quoted(ReplyMarkdown(access.plan), "yellow"))
        case "tool":
            given = json.dumps(request.arguments, ensure_ascii=False, indent=2)
            yield from (title, quoted(LongText(escape_invisible(given)), "yellow"))
    if request.reason:
        yield wrapped(escape_invisible(request.reason), "warning")


def _options(request: ApprovalRequest) -> dict[str, str]:
    """What each key would do."""
    if request.access.type == "plan":
        return {"y": "accept the plan, and start", "n": "keep planning, or type what to change"}
    options = {"y": "allow once"}
    if request.grant:
        options["a"] = f"allow {escape_invisible(request.grant)} for this session"
    if request.rules:
        rules = escape_invisible(" and ".join(request.rules))
        options["s"] = f"save {rules}: always allow it in this workspace"
    return options | {"n": "reject, or type what to do instead"}


def _render_question(question: Question) -> Iterator[RenderableType]:
    yield wrapped(question.question, "bold")
    for number, option in enumerate(question.options, start=1):
        about = wrapped(f" · {option.description}" if option.description else "", "dim")
        yield Prefixed(f"{number}  ", Text.assemble(wrapped(option.label), about), "accent")
    if question.options:
        numbers = "Numbers, such as 1,2" if question.multi_select else "A number"
        yield wrapped(f"{numbers}, or your own words.", "dim")


def _parse_answer(question: Question, line: str) -> list[str] | None:
    """None for numbers that are not on offer."""
    if not (question.options and re.fullmatch(r"[0-9][0-9, ]*", line)):
        return [line] if line else []
    labels = {str(number): each.label for number, each in enumerate(question.options, start=1)}
    chosen = list(dict.fromkeys(re.findall("[0-9]+", line)))
    is_valid = set(chosen) <= labels.keys() and (question.multi_select or len(chosen) == 1)
    return [labels[number] for number in chosen] if is_valid else None
