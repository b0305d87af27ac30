"""Splits a tool's docstring, in Google's, NumPy's or Sphinx's style, at its arguments."""

import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import griffe

_STYLES: dict["griffe.DocstringStyle", str] = {
    "google": r"(?im)^(keyword |other )?(args|arguments|params|parameters):\s*$",
    "numpy": r"(?im)^(other )?parameters\n-{3,}",
    "sphinx": r"(?m)^:(param|parameter|arg|argument|key|keyword) ",
}


class Docstring(NamedTuple):
    description: str
    """All but the arguments."""
    arguments: dict[str, str]


def read_docstring(text: str) -> Docstring:
    style = next((style for style, mark in _STYLES.items() if re.search(mark, text)), None)
    if style is None:
        return Docstring(text, {})
    import griffe  # It is slow to load, and most tools' docstrings are one line.

    # It takes a heading for one only after a blank line.
    spaced = re.sub(_STYLES[style], r"\n\g<0>", text) if style == "google" else text
    arguments: dict[str, str] = {}
    rest = []
    for section in griffe.Docstring(f"\n{spaced}").parse(style, warnings=False):
        if section.kind in ("parameters", "other parameters"):
            arguments |= {each.name: " ".join(each.description.split()) for each in section.value}
        else:
            rest.append(_as_text(section))
    return Docstring("\n\n".join(rest).strip(), arguments) if arguments else Docstring(text, {})


def _as_text(section: "griffe.DocstringSection") -> str:
    if isinstance(section.value, str):
        return section.value.strip()
    items = section.value if isinstance(section.value, list) else [section.value]
    lines = (each[1] if isinstance(each, tuple) else each.description for each in items)
    return f"{section.title or section.kind.value.capitalize()}: " + "\n".join(lines)
