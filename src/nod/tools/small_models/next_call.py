"""The call that the prompt still asks for, with its arguments narrowed to those that can work."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from nod.config import Workspace
from nod.system.threads import in_thread
from nod.tools.files.context import FileContext
from nod.tools.files.search.path_hints import project_paths
from nod.tools.small_models.clauses import order_clauses
from nod.tools.small_models.orders import Order, is_test, orders_in
from nod.tools.small_models.turn_so_far import MadeCall, TurnSoFar
from nod_protocol.record import ToolOffer

MAX_GUIDED_REPLIES = 10
"""In one turn. After that the model is left to itself."""

_MAX_CHOICES = 200
_MAX_GUESSED_FILES = 5
_NUMBERED_LINE = re.compile(r"^\d+\t[^\S\n]*+(.*\S)", re.MULTILINE)
_VALUE = re.compile(r"\w+(?:(?<=\d)\.\d+)*")
_SPELT_REPLACEMENT = re.compile(
    rf"\b(?:rename|replace|from) (?:the \w+ )?\W?({_VALUE.pattern})\W{{0,2}} "
    rf"(?:in \S+ )?(?:to|with) \W?({_VALUE.pattern})\W*?(?: in\b| everywhere|[,.]?$|[,.] | and)",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W_]{3,}")
_COMMON_WORDS = {"the", "and", "for", "from", "with", "that", "this", "not", "def", "return"}
_EDIT_ARGUMENTS = ("old_string", "new_string")


@dataclass(frozen=True)
class NextCall:
    order: Order
    tool: str
    choices: dict[str, list[str]]
    """For each argument, its possible values. None are given if any text will do."""

    @property
    def is_urgent(self) -> bool:
        """Whether the model's own first try tends to lose a file's text."""
        return self.order.kind in ("append", "copy") or (
            self.order.kind == "delete" and not self.order.is_guess
        )

    @property
    def offer(self) -> ToolOffer:
        members = {
            name: {"type": "string"} | ({"enum": values} if values else {})
            for name, values in self.choices.items()
        }
        parameters = {"type": "object", "properties": members, "required": [*members]}
        return ToolOffer(name=self.tool, description=self.order.text, parameters=parameters)


@dataclass(frozen=True)
class Guide:
    files: FileContext
    is_planning: Callable[[], bool]

    async def next_call(self, turn: TurnSoFar) -> NextCall | None:
        """None where the turn is to end in a plan, or in an answer of a given shape."""
        if self.is_planning() or self.files.turn.output_schema:
            return None
        if turn.replies >= MAX_GUIDED_REPLIES or not any(order_clauses(turn.task)):
            return None
        paths, workspace = await project_paths(self.files), self.files.session.workspace
        return await in_thread(_first_call, turn, paths, workspace, abandon_on_cancel=True)


def _first_call(turn: TurnSoFar, paths: list[str], workspace: Workspace) -> NextCall | None:
    files = [path for path in paths if not path.endswith("/")]
    recent = next((it for call in reversed(turn.earlier) for it in files if call.names(it)), None)
    orders = list(orders_in(turn.task, known := set(files), recent))
    for order in orders:
        follows_the_rest = len(orders) > 1 and order is orders[-1]
        if found := _call_for(order, turn, known, workspace, follows_the_rest=follows_the_rest):
            return found
    return None


def _call_for(
    order: Order, turn: TurnSoFar, known: set[str], workspace: Workspace, *, follows_the_rest: bool
) -> NextCall | None:
    changes = [each for each in turn.done if each.changes]
    untouched = [path for path in order.files if not any(it.names(path) for it in changes)]
    command = NextCall(order, "bash", {"command": []})
    match order.kind:
        case "run":
            since = turn.done.index(changes[-1]) if changes and follows_the_rest else 0
            return None if any(each.tool == "bash" for each in turn.done[since:]) else command
        case "move":
            move = NextCall(order, "rename", {"path": untouched, "to": []})
            return None if changes else move
        case "copy" | "delete" | "folder":
            return command if untouched or not changes else None
        case "create":
            missing = [it for it in untouched if not os.path.lexists(workspace.absolute(it))]
            if changes:  # What else looks like a file may be none, such as Node.js.
                written = (str(it.arguments.get("file_path", "")) for it in changes)
                suffixes = {os.path.splitext(each)[1] for each in written}
                missing = [each for each in missing if os.path.splitext(each)[1] in suffixes]
            return NextCall(order, "write", {"file_path": missing, "text": []}) if missing else None
    if changes and (order.is_guess or not untouched):
        return None
    if not order.files:
        untouched = _guessed_files(turn, known)
    if order.kind == "append" and untouched:
        return NextCall(order, "append", {"file_path": untouched[:1], "line": []})
    return _edit(order, turn, untouched if order.is_guess else untouched[:1]) if untouched else None


def _guessed_files(turn: TurnSoFar, known: set[str]) -> list[str]:
    """For an order that names none: those that its calls have shown, or else a tiny project's."""
    sources = sorted(each for each in known if not is_test(each))
    shown = [it for it in sources if any(done.names(it) or it in done.text for done in turn.done)]
    return found if len(found := shown or sources) <= _MAX_GUESSED_FILES else []


def _edit(order: Order, turn: TurnSoFar, paths: list[str]) -> NextCall:
    reads = (it for it in reversed(turn.done) if it.tool == "read" and any(map(it.names, paths)))
    if (read := next(reads, None)) is None:
        return NextCall(order, "read", {"file_path": paths})
    path = next(filter(read.names, paths))
    return NextCall(order, "edit", {"file_path": [path], **_edit_choices(turn, read)})


def _edit_choices(turn: TurnSoFar, read: MadeCall) -> dict[str, list[str]]:
    """A replacement that is known, or else a line, if possible one with a word of the prompt.

    Nothing is tried twice.
    """
    lines = list(dict.fromkeys(_NUMBERED_LINE.findall(read.text)))
    values = set(_VALUE.findall("\n".join(lines)))
    tried = [it.arguments.get("old_string") for it in turn.failed if "new_string" in it.arguments]
    for old, new in _replacements(turn):
        if old in values and old not in tried:
            return {"old": [old], "updated": [new]}
    fresh = [each for each in lines if each not in tried]
    asked = {word.lower() for word in _WORD.findall(turn.task)} - _COMMON_WORDS
    fresh = [each for each in fresh if asked & {*_WORD.findall(each.lower())}] or fresh
    return {"old": fresh if len(lines) <= _MAX_CHOICES else [], "updated": []}


def _replacements(turn: TurnSoFar) -> Iterator[tuple[str, str]]:
    """One value for another: as the prompt spells it, or as an edit of another file had it."""
    yield from _SPELT_REPLACEMENT.findall(turn.task)
    for edit in (each for each in turn.done if each.tool == "edit"):
        old, new = (set(_VALUE.findall(edit.arguments.get(key, ""))) for key in _EDIT_ARGUMENTS)
        if len(old - new) == len(new - old) == 1:
            yield (old - new).pop(), (new - old).pop()
