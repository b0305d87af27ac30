"""Permission prompts and the model's questions, over any way to show and to read a line."""

import json
import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass

from rich.console import Group, RenderableType
from rich.text import Text

from nod.base.terminal_text import exact
from nod.cli.drawing import cards
from nod.cli.drawing.paint import Margin, Passage, barred, words
from nod.cli.wording import count, folder
from nod.engine import Answers
from nod_protocol.record import Approval, ApprovalRequest, Question, Questionnaire

_TALL = 10


@dataclass(frozen=True)
class Dialogs:
    show: Callable[[RenderableType], None]
    read: Callable[[str, bool], Awaitable[str | None]]
    """Given a prompt, and whether keys typed ahead must be kept out. None is the input's end."""

    async def approve(self, request: ApprovalRequest) -> Approval:
        self.show(Margin("? ", Group(*_request(request)), "bold yellow"))
        fresh = True
        while (line := await self.read(_choices(request), fresh)) is not None:
            fresh = False
            match line.strip().lower():
                case "y" | "yes":
                    return Approval(decision="allow")
                case "a" | "always" if request.grant:
                    return Approval(decision="allow_session")
                case "n" | "no":
                    note = await self.read("Note for the model (optional):", fresh)
                    return Approval(decision="reject", note=(note or "").strip() or None)
                case other if len(other) > 1 and other != "always":
                    return Approval(decision="reject", note=line.strip())
        return Approval(decision="reject")

    async def question(self, questionnaire: Questionnaire) -> Answers:
        answers: dict[str, list[str]] = {}
        for question in questionnaire.questions:
            self.show(Margin("? ", Group(*_question(question)), "bold yellow"))
            line = await self.read("Answer:", not answers)
            while (answer := _answer(question, (line or "").strip())) is None:
                line = await self.read(f"Choose from 1 to {len(question.options)}:", False)
            answers[question.id] = answer
        return answers


def _choices(request: ApprovalRequest) -> str:
    return "Allow? [y/a/n]" if request.grant else "Allow? [y/n]"


def _request(request: ApprovalRequest) -> Iterator[RenderableType]:
    access = request.access
    title = words(exact(request.card.title), "bold")
    match access.type:
        case "command":
            # The title is the command, shortened; only a child's name before it is news.
            agent = request.card.title.partition(" ".join(access.command.split())[:40])[0]
            yield words(exact(f"{agent}Run in {folder(access.cwd)}"), "bold")
            yield barred(Passage(exact(access.command)), "yellow")
            if (lines := access.command.count("\n") + 1) > _TALL:
                yield words(f"The command has {count(lines, 'line')}.", "warning")
        case "edit" | "read":
            yield title
            yield words(exact(folder(access.path)), "dim")
            if access.type == "edit" and access.change:
                yield cards.diff(access.change)
        case "fetch":
            yield from (title, barred(words(exact(access.url)), "yellow"))
        case "tool":
            given = json.dumps(request.arguments, ensure_ascii=False, indent=2)
            yield from (title, barred(Passage(exact(given)), "yellow"))
    if request.reason:
        yield words(exact(request.reason), "warning")
    yield _option("y", "allow once")
    if request.grant:
        yield _option("a", f"allow {exact(request.grant)} for this session")
    yield _option("n", "reject, or type what to do instead")


def _question(question: Question) -> Iterator[RenderableType]:
    yield words(question.question, "bold")
    for number, option in enumerate(question.options, start=1):
        about = words(f" · {option.description}" if option.description else "", "dim")
        yield Margin(f"{number}  ", Text.assemble(words(option.label), about), "accent")
    if question.options:
        numbers = "Numbers, such as 1,2" if question.multi_select else "A number"
        yield words(f"{numbers}, or your own words.", "dim")


def _answer(question: Question, line: str) -> list[str] | None:
    """None for numbers that are not on offer."""
    if not (question.options and re.fullmatch(r"[0-9][0-9, ]*", line)):
        return [line] if line else []
    labels = {str(number): each.label for number, each in enumerate(question.options, start=1)}
    chosen = list(dict.fromkeys(re.findall("[0-9]+", line)))
    is_valid = set(chosen) <= labels.keys() and (question.multi_select or len(chosen) == 1)
    return [labels[number] for number in chosen] if is_valid else None


def _option(key: str, meaning: str) -> Margin:
    return Margin(f"{key}  ", words(meaning, "dim"), "accent")
