"""The call that the prompt still asks for, with its arguments narrowed to those that can work."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePath

from nod.config import Workspace
from nod.system.threads import in_thread
from nod.tools.files.context import FileContext
from nod.tools.files.search.path_hints import project_paths
from nod.tools.small_models.clauses import order_clauses
from nod.tools.small_models.edit_choices import (
    Choices,
    edit_choices,
    made_replacements,
    related_lines,
)
from nod.tools.small_models.orders import Order, is_test, orders_in
from nod.tools.small_models.turn_so_far import TurnSoFar
from nod_protocol.record import ToolOffer

MAX_GUIDED_REPLIES = 10
"""In one turn. After that the model is left to itself."""

_MAX_GUESSED_FILES = 5
_INTO_A_FOLDER = re.compile(
    r"^(?:move|put) .*\b(?:in|into|to|under) (?:the |a )?(?:new )?"
    r"(?:(?:folder|directory) (?:called |named )?)?\W?([\w-]+(?:/[\w-]+)*)/?\W?"
    r"(?: folder| directory|\.?$)",
    re.IGNORECASE,
)
_PLAIN_COUNT = re.compile(
    r"\b(?:how many|count the|number of) (?:lines|words|rows)\b(?!.*\b(?:contain|with|match|ment))",
    re.IGNORECASE,
)
_EVERY_FILE = re.compile(
    r"\b(?:callers?|call sites?|usages?|references?|(?:every|all(?: the)?) files?|codebase"
    r"|(?:across|throughout|in) (?:the|this) (?:whole )?(?:project|repo))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class NextCall:
    order: Order
    tool: str
    choices: Choices
    reminder: str = ""
    """What the model is told last, before it makes the call."""

    @property
    def is_urgent(self) -> bool:
        """Whether the model's own first try tends to succeed at the wrong thing."""
        order = self.order
        if order.kind == "delete":
            return not order.is_guess
        is_search = self.tool == "grep"
        return order.kind in ("append", "copy", "fix", "run") or bool(order.sources) or is_search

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
        if turn.failed[1:] and turn.failed[-1] == turn.failed[-2]:  # It has no other call to give.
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
            return found if order is orders[0] else replace(found, reminder=f"Next: {order.text}")
    change = next((order for order in orders if order.kind == "change"), None)
    if change and (
        _EVERY_FILE.search(turn.task) or ("everywhere" in turn.task and not change.files)
    ):
        return _in_other_files(change, turn, files)
    return None


def _in_other_files(order: Order, turn: TurnSoFar, files: list[str]) -> NextCall | None:
    """A search for the value that the model has replaced, and then an edit of each file found."""
    if (made := next(made_replacements(turn), None)) is None:
        return None
    searches = [it for it in (*turn.done, *turn.failed) if it.arguments.get("pattern") == made[0]]
    if not searches:
        return NextCall(order, "grep", {"pattern": [made[0]]})
    whole_word = rf"^(.+?):\d+:.*\b{re.escape(made[0])}\b"
    found = set(re.findall(whole_word, searches[-1].text, re.MULTILINE))
    edited = [each for each in turn.done if each.changes]
    left = [it for it in files if it in found and not any(each.names(it) for each in edited)]
    return _change(order, turn, left[:1]) if left else None


def _call_for(
    order: Order, turn: TurnSoFar, known: set[str], workspace: Workspace, *, follows_the_rest: bool
) -> NextCall | None:
    changes = [each for each in turn.done if each.changes]
    untouched = [path for path in order.files if not any(it.names(path) for it in changes)]
    hint = "Count with wc." if _PLAIN_COUNT.search(order.text) else ""
    command = NextCall(order, "bash", {"command": []}, hint)
    match order.kind:
        case "run":
            since = turn.done.index(changes[-1]) if changes and follows_the_rest else 0
            return None if any(each.tool == "bash" for each in turn.done[since:]) else command
        case "move":
            folders = [f"{name}/" for name in _INTO_A_FOLDER.findall(order.text) if untouched]
            move = NextCall(order, "rename", {"path": untouched, "to": folders})
            return None if changes else move
        case "copy" | "delete" | "folder":
            return command if untouched or not changes else None
        case "create":
            missing = [it for it in untouched if not os.path.lexists(workspace.absolute(it))]
            if changes:  # What else looks like a file may be none, such as Node.js.
                written = (str(it.arguments.get("file_path", "")) for it in changes)
                suffixes = {os.path.splitext(each)[1] for each in written}
                missing = [each for each in missing if os.path.splitext(each)[1] in suffixes]
            write = NextCall(order, "write", {"file_path": missing, "text": []})
            return (_read_source(order, turn) or write) if missing else None
    if changes and (order.is_guess or not untouched):
        return None
    if not order.files:
        untouched = _guessed_files(turn, known)
    if not untouched:
        return None
    return _read_source(order, turn) or _change(
        order, turn, untouched if order.is_guess else untouched[:1]
    )


def _read_source(order: Order, turn: TurnSoFar) -> NextCall | None:
    calls = [*turn.done, *turn.failed]
    unread = [path for path in order.sources if not any(it.names(path) for it in calls)]
    return NextCall(order, "read", {"file_path": unread}) if unread else None


def _guessed_files(turn: TurnSoFar, known: set[str]) -> list[str]:
    """For an order that names none: those that its calls have shown, or else a tiny project's."""
    sources = sorted(each for each in known if not is_test(each))
    shown = [it for it in sources if any(done.names(it) or it in done.text for done in turn.done)]
    words = set(re.findall(r"[^\W_]+", " ".join([turn.task, *filter(is_test, known)])))
    alike = [it for it in sources if PurePath(it).stem in words]  # As a.py is to test_a.py.
    return found if len(found := shown or alike or sources) <= _MAX_GUESSED_FILES else []


def _change(order: Order, turn: TurnSoFar, paths: list[str]) -> NextCall | None:
    if order.kind == "append" and order.place in ("top", "end"):
        top: Choices = {"place": ["top"]} if order.place == "top" else {}
        return NextCall(order, "append", {"file_path": paths, "line": [], **top})
    reads = (it for it in reversed(turn.done) if it.tool == "read" and any(map(it.names, paths)))
    if (read := next(reads, None)) is None:
        return NextCall(order, "read", {"file_path": paths})
    file: Choices = {"file_path": [next(filter(read.names, paths))]}
    if order.kind == "append":
        lines = related_lines(turn, read)
        beside: Choices = {"line": [], "place": [order.place], "other_line": lines}
        return NextCall(order, "append", file | beside)
    choices = edit_choices(order, turn, read)
    return NextCall(order, "edit", file | choices) if choices else None
