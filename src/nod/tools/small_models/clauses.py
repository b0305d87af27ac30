"""The clauses of a prompt that give an order, judged by the English verbs that start them.

A missed order only costs help, while a false one forces a call. So what is in doubt is no order.
"""

import re
from collections.abc import Iterator
from typing import Literal

Kind = Literal["run", "create", "append", "change", "move", "copy", "delete", "folder"]

_VERBS: dict[Kind, str] = {
    "run": "run(?! through)|execute|rerun",
    "create": "create|write|save|generate|store|(?:i )?need(?! help| to (?:know|see|understand))",
    "append": "append|add(?! up)",
    "change": "change|set|update|fix|correct|repair|replace|edit|modify|insert|bump|raise|lower"
    "|increase|decrease|double(?! check)|halve|turn|switch|enable|disable|make(?! sure)|put|swap",
    "move": "rename|move",
    "copy": "copy|duplicate",
    "delete": "delete|remove",
}
_FILLERS = r"(?:(?:please|now|also|then|just|next|first),?\s+)*"
_CLAUSE_START = rf"(?:^|[.,;:!?]\s+|\b(?:and|then|(?:can|could|would) you)\s+){_FILLERS}"
_SENTENCE_START = rf"(?:^|(?<=[.;!?]\s)|(?<=\n)){_FILLERS}"
_REST_OF_SENTENCE = r".*?(?=[.;!?](?:\s|$)|\n|$|, (?:but|just|please)\b|\band c\w+ you\b)"
_ANY_VERB = "|".join(f"(?P<{kind}>{verbs})" for kind, verbs in _VERBS.items())


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE | re.DOTALL)


_ORDER = _any_of(rf"{_CLAUSE_START}(?:{_ANY_VERB})\s")
_WISH = re.compile(r"^[^?]*\w (?:should|must|needs to) (?:be|return|say|have|use)\b[^?]*$")
_QUOTED = _any_of(
    r"```.*?(?:```|$)",
    r"`[^`]*`",
    r'(?<!\w)["“][^"”]*["”]?',
    r"(?<!\w)['\u2018].*?['\u2019](?!\w)",
)
_PASTED = _any_of(
    r"(?<!\s)(?:\s*\n\s*\n|:\s*\n)(?!\s*(?:1[.)]|then|please|fix)\s).*",
    r"\b(?:explain|translate|summari[sz]e)\b[^:.\n]*:\s.*",
    r"\b(?:error|warning|hint|says?|said|saying|text|line|message)\b[^:\n]{0,40}"
    r"(?=: ).*?(?=[.:] (?:then|please|fix)\b|\n|$)",
)
_ONLY_TALK = _any_of(
    rf"{_SENTENCE_START}(?:how|what|why|when|where|which|who|if|unless|is|are|does|did|should"
    rf"|(?:do|can|could|would|will) (?:i|we|it))\b{_REST_OF_SENTENCE}",
    rf"\b(?:how (?:to|do|can|i)|whether|(?:explain|me) (?:how|what|why))\b{_REST_OF_SENTENCE}",
    r"\b(?:delete|remove)\b(?=(?:[^.,;]|\.\w)*\b(?:if|unless)\b)",
)
_FORBIDDEN = _any_of(
    r"(?:^|(?<=[.,;:!?]\s)|\b(?:and|but|please) )(?:do not|don['\u2019]?t|never)\b"
    + _REST_OF_SENTENCE,
    r"\bwithout (?:chang|edit|modify|touch)ing \S*\w",
)


def without_prohibitions(prompt: str) -> str:
    """So that no file or name is taken from a clause such as "do not change a.py"."""
    for found in reversed([*_FORBIDDEN.finditer(_masked(prompt, _QUOTED))]):
        prompt = prompt[: found.start()] + prompt[found.end() :]
    return prompt


def order_clauses(prompt: str) -> Iterator[tuple[Kind, str]]:
    """Each runs from its verb to the next order."""
    own_words = _masked(prompt, _QUOTED, _PASTED, _ONLY_TALK)
    matches = list(_ORDER.finditer(own_words))
    if not matches and _WISH.search(own_words):
        yield "change", prompt
    ends = [*(each.start() for each in matches[1:]), len(prompt)]
    for match, end in zip(matches, ends, strict=False):
        kind = next(each for each in _VERBS if match[each])
        yield kind, prompt[match.start(kind) : end]


def _masked(text: str, *patterns: re.Pattern[str]) -> str:
    """Every other character keeps its place."""
    for pattern in patterns:
        text = pattern.sub(lambda found: "_" * len(found[0]), text)
    return text
