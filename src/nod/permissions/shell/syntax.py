"""Finds the simple commands in a script, with tree-sitter.

The grammar is made for editors, and misreads some scripts with no error. So only the node types
named here count as known, and every byte between two nodes must be a blank.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from tree_sitter import Node

from nod.permissions.shell import grammar, heredocs
from nod.permissions.shell.parts import Part
from nod.permissions.shell.words import UNKNOWN, split
from nod.permissions.shell.wrappers import evaluates, is_inert

_SIMPLE = {
    "command",
    "declaration_command",
    "test_command",
    "variable_assignment",
    "variable_assignments",
}
_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_REDIRECTS = {"file_redirect", "heredoc_redirect", "herestring_redirect"}
_COMPOUND = {
    "program",
    "list",
    "pipeline",
    "subshell",
    "compound_statement",
    "negated_command",
    "redirected_statement",
    "if_statement",
    "elif_clause",
    "else_clause",
    "while_statement",
    "do_group",
    *_SUBSTITUTIONS,
}
_OPERATORS = {";", "&", "&&", "||", "|", "|&", "(", ")", "$(", "<(", ">("}
_KEYWORDS = {"!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done"}

_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0b-\x1f\x7f]")
_BLANK = re.compile(rb"(?:[ \t\n]|(?<=[ \t])\\\n|\\\n(?=[ \t]))*")
_REDIRECT = re.compile(r"\d*(<<<|[<>]&|>>|>\||[<>])(.*)|(&>>?)(.*)", re.DOTALL | re.ASCII)
_USUAL_REDIRECT = re.compile(r"(?:[12]?>>?|&>>?) */dev/null|[12]?>&[12]")
_AND_THEN = re.compile(rb"[ \t]*(?:&&|;|\n)")
_LOOP = re.compile(r"for +[a-z_][a-z\d_]* +(in .*?)[ \t]*[;\n]\s*", re.DOTALL | re.ASCII)


@dataclass
class Script:
    parts: list[Part] = field(default_factory=list)
    """The simple commands, substituted ones included."""
    known: bool = True
    """Whether all its syntax is known. If not, it may run more than `parts`."""
    only_commands: bool = True
    """Whether it sets variables only for one command, and redirects neither to nor from a file."""
    is_straight: bool = True
    """Whether it has no loop, nothing in the background, and redirects only the usual outputs."""


def read_script(text: str) -> Script:
    source = text.encode(errors="replace")
    script = _read(source)
    if not script.known and not _CONTROL_CHARACTER.search(source):
        simpler, redirects = heredocs.as_redirects(source)
        if redirects and (reread := _read(simpler, redirects)).known:
            return reread
    return script


def _read(source: bytes, redirects: Sequence[int] = ()) -> Script:
    """Parse a script. It counts as known only if a `<` redirect starts at each of `redirects`."""
    if (root := grammar.parse(source)) is None:
        return Script(known=False)
    reader = _Reader(source, redirects)
    for at in redirects:
        sign = root.descendant_for_byte_range(at, at + 1)
        reader.require(sign and sign.type == "<" and sign.parent and sign.parent.type in _REDIRECTS)
    reader.require(not root.has_error and not _CONTROL_CHARACTER.search(source))
    try:
        reader.visit(root)
    except RecursionError:
        reader.require(False)
    return reader.script


@dataclass
class _Reader:
    source: bytes
    heredocs: Sequence[int]
    """Where a `<` stands for a here-document."""
    script: Script = field(default_factory=Script)
    substitutions: int = 0
    """How many of them enclose the node that is being visited."""
    last_end: int = 0
    """Where the last part ends."""

    def require(self, condition: object) -> None:
        self.script.known &= bool(condition)

    def visit(self, node: Node) -> None:
        self.script.is_straight &= node.type not in ("while_statement", "&")
        if node.type in _SIMPLE:
            self._simple(node)
        elif node.type in _REDIRECTS:
            self._redirect(node)
        elif node.type == "for_statement":
            self._loop(node)
        elif node.type in _COMPOUND:
            self._compound(node)
        elif node.type == "comment" or node.type in _KEYWORDS:
            self.require(
                self._is_boundary(node.start_byte - 1) and self._is_boundary(node.end_byte)
            )
        elif node.type not in _OPERATORS:
            self.require(False)
            for child in node.children:  # What can be seen in there still counts for a deny rule.
                self.visit(child)

    def _compound(self, node: Node) -> None:
        children = node.children
        edges = (0, len(self.source)) if node.type == "program" else node.byte_range
        bounds = [edges[0], *(edge for child in children for edge in child.byte_range), edges[1]]
        for start, end in zip(bounds[::2], bounds[1::2], strict=True):
            self.require(_BLANK.fullmatch(self.source, start, end))
        for before, after in pairwise(children):
            gap = self.source[before.end_byte : after.start_byte].replace(b"\\\n", b"")
            if before.is_named and after.is_named and after.type != "comment":
                is_continued = after.type in _REDIRECTS
                self.require(is_continued != (b"\n" in gap))
        self.require(not self.source.startswith((b"((", b"$(("), node.start_byte))
        self.substitutions += node.type in _SUBSTITUTIONS
        for child in children:
            self.visit(child)
        self.substitutions -= node.type in _SUBSTITUTIONS

    def _simple(self, node: Node) -> None:
        command = split(self._text(node, node.children))
        self.require(command.is_complete and all(map(is_inert, command.assignments)))
        self.require(self._is_boundary(node.end_byte))
        if command.words[:1] in ((), ("export",)):
            self.script.only_commands = False
        if command.words:
            self.require(not evaluates(command.words))
            joint, self.last_end = self.source[self.last_end : node.start_byte], node.end_byte
            is_first = not self.script.parts and not joint.strip()
            part = Part(
                command.words,
                command.literal,
                command.assignments,
                is_substituted=self.substitutions > 0,
                joint=joint.decode(errors="replace"),
                is_leading=is_first and bool(_AND_THEN.match(self.source, node.end_byte)),
            )
            self.script.parts.append(part)

    def _loop(self, node: Node) -> None:
        *head, body = node.children
        header = _LOOP.fullmatch(self._text(node, head, end=body.start_byte))
        self.require(header and split(header[1]).is_complete)
        self.script.only_commands = False
        self.visit(body)

    def _redirect(self, node: Node) -> None:
        text = self._text(node, node.children)
        self.require(self._is_boundary(node.end_byte))
        self.require(not text[:1].isdigit() or self._is_boundary(node.start_byte - 1))
        # In `a == 2>&1`, the grammar takes the descriptor for an argument.
        self.require(not self.source[node.start_byte - 1 : node.start_byte].isdigit())
        if node.type == "heredoc_redirect":
            ends_its_line = self.source[node.end_byte : node.end_byte + 1] in b"\n"
            self.require(heredocs.is_inert(text) and ends_its_line)
            self._heredoc(node, text)
            return
        parts = _REDIRECT.fullmatch(text)
        operator, rest = (parts[1] or parts[3], parts[2] or parts[4] or "") if parts else ("", "")
        target = split(rest)
        # In `git >file status`, the grammar takes the arguments for more targets.
        self.require(target.is_complete and len(target.words) == 1 and not target.assignments)
        self.require(not operator.endswith("&") or re.fullmatch("[0-9]|-", rest))
        if node.start_byte in self.heredocs:
            self._heredoc(node, None)
            return
        self.script.is_straight &= bool(_USUAL_REDIRECT.fullmatch(text))
        if "".join(target.words) != "/dev/null" and not operator.endswith("&"):
            self.script.only_commands = False

    def _heredoc(self, node: Node, text: str | None) -> None:
        """It counts as the input of a part only if it comes right after it."""
        follows = self.source[self.last_end : node.start_byte].strip(b" \t") == b""
        is_safe = not self.substitutions or (text and heredocs.stays_in_substitution(text))
        if self.script.parts and 0 < self.last_end <= node.start_byte and follows and is_safe:
            self.script.parts[-1] = replace(self.script.parts[-1], has_heredoc=True)
        else:
            self.script.only_commands = False

    def _text(self, node: Node, children: Sequence[Node], end: int | None = None) -> str:
        """The node's source, with placeholders for substitutions and redirects, which it visits."""
        pieces, position = [], node.start_byte
        for nested in _nested(children):
            self.visit(nested)
            own = self.source[nested.start_byte : nested.end_byte]
            pieces.append(self.source[position : nested.end_byte - len(own.lstrip())])
            pieces.append(b" " if nested.type in _REDIRECTS else UNKNOWN.encode())
            position = nested.end_byte
        pieces.append(self.source[position : end or node.end_byte])
        return b"".join(pieces).decode(errors="replace")

    def _is_boundary(self, position: int) -> bool:
        """Whether the byte at `position` ends a word."""
        return position < 0 or self.source[position : position + 1] in b" \t\n;&|()<>"


def _nested(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.type in _SUBSTITUTIONS | _REDIRECTS | _COMPOUND | {"command"}:
            yield node
        else:
            yield from _nested(node.children)
