"""Fills the placeholders of a command or a skill with what the user typed after its name."""

import re

from nod.config.markdown_files import MarkdownFile

_FENCED = re.compile(r"(^[ \t]*```.*?(?:^[ \t]*```|\Z))", re.MULTILINE | re.DOTALL)
# `$5M`, `$10` and `$0.30` are prices.
_PLACEHOLDER = re.compile(r"(\\?)\$(ARGUMENTS\[(\d{1,2})\]|\d(?!\w|[.,]\d)|[A-Za-z_]\w*)", re.ASCII)
_WORD = re.compile(r"""["“]([^"”]*)["”](?!\S)|'([^']*)'(?!\S)|(\S+)""")
_SHELL_LINE = re.compile(r"(?<!\S)!`[^`\n]+`|^```!", re.MULTILINE)
_SHELL_NOTE = "The commands marked with ! above have not been run. Run those whose output you need."


def fill_arguments(file: MarkdownFile, typed: str, *, numbers_in_prose: bool) -> str:
    """The file's body. What the user typed is never itself searched for placeholders.

    `$1` is also shell, SQL and money. It is a placeholder in a file that declares arguments, and
    with `numbers_in_prose` in any file, outside its code blocks.
    """
    words = ["".join(groups) for groups in _WORD.findall(typed)]
    parts = _FENCED.split(file.body)
    first = (
        0 if any(it[2] == "0" for part in parts[::2] for it in _PLACEHOLDER.finditer(part)) else 1
    )
    names = re.findall(r"[A-Za-z_]\w*", file.fields.get("arguments", ""))
    named = dict.fromkeys(names, "") | dict(zip(names, words, strict=False))
    named["ARGUMENTS"] = typed.strip()
    numbered = {str(number): word for number, word in enumerate(words, first)}
    is_declared = bool(names or file.fields.get("argument-hint"))

    def fill(text: str, values: dict[str, str]) -> str:
        def value(found: re.Match[str]) -> str:
            escape, name, index = found.groups()
            if not index and name not in values:
                return found[0]
            if escape:
                return f"${name}"
            return "".join(words[int(index) :][:1]) if index else values[name]

        return _PLACEHOLDER.sub(value, text)

    return "".join(
        fill(part, named | numbered if is_declared or (numbers_in_prose and n % 2 == 0) else named)
        for n, part in enumerate(parts)
    )


def shell_note(body: str) -> str:
    """Other agents run ``!`command` `` as they load a file. Here the model asks, as for any."""
    return f"\n\n{_SHELL_NOTE}" if _SHELL_LINE.search(body) else ""
