"""The clauses of a prompt that give an order, judged by the English verbs that start them.

A missed order only costs help, while a false one forces a call. So what is in doubt is no order.
"""

import re
from collections.abc import Iterator
from typing import Literal

Kind = Literal["run", "create", "append", "change", "fix", "move", "copy", "delete", "folder"]

_VERBS: dict[Kind, str] = {
    "run": "run(?! through)|execute|rerun|compile",
    "copy": "copy|duplicate|back up|(?:make|create|save) an? (?:backup )?(?:copy|backup|duplicate)",
    "create": "create|write|save|generate|store|draft|start an?|set up an?"
    "|(?:i |we )?need(?! help| to (?:know|see|understand))",
    "append": "append|prepend|insert|add(?! up)",
    "fix": "fix|correct|repair|resolve|sort (?:it|this)(?= out)|debug (?:it|the|this)"
    r"|get(?= (?:\S+ ){1,3}(?:green|pass|to pass))",
    "move": r"rename|move|put(?= \S+\.\w+ (?:in|into|under) (?:the )?\S+(?: folder| directory|/))"
    r"|call it(?= (?!again|twice|once)\W?\w+\W?(?: everywhere| instead|\.?$))",
    "change": "change|set|update|replace|edit|modify|bump|raise|lower|increase|decrease|reduce"
    "|double(?! check)|halve|turn|switch|toggle|flip|enable|disable|make(?! sure)|put|swap|adjust"
    "|rewrite|upgrade|downgrade|pin|implement|comment out|uncomment|fill in",
    "delete": r"delete|remove|erase|get rid of|take out"
    r"|drop(?= (?:\S+ ){1,5}from | the (?:\S+ )?line)",
}
_FILLERS = (
    r"(?:(?:please|kindly|now|also|then|just|next|first|finally|so|ok|okay|actually|let's|help me"
    r"|(?:i|we)(?:'d| would)? (?:need|want|like)(?: you)? to),?\s+)*"
)
_CLAUSE_START = (
    rf"(?:^|[.,;:!?)]\s+|\w [-\u2013\u2014] |\b(?:and|then|(?:can|could|would) you)\s+){_FILLERS}"
)
_SENTENCE_START = rf"(?:^|(?<=[.;!?]\s)|(?<=\n)){_FILLERS}"
_REST_OF_SENTENCE = r".*?(?=[.;!?](?:\s|$)|\n|$|, (?:but|just|please)\b|\band c\w+ you\b)"
_ANY_VERB = "|".join(f"(?P<{kind}>{verbs})" for kind, verbs in _VERBS.items())


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE | re.DOTALL)


_ORDER = _any_of(rf"{_CLAUSE_START}(?:{_ANY_VERB})\s")
_WISH = re.compile(r"^[^?]*\w (?:should|must|needs to) (?:be|return|say|read|have|use)\b[^?]*$")
_NEEDS_A_COMMAND = _any_of(
    r"\b(?:how many|count(?: the)?(?: number of)?) (?:\S+ )?(?:lines|words|rows|files)\b",
    r"\b(?:(?:what|which) files are(?: there)?|list(?: all)?(?: the)? files) (?:in|under)\b",
)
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
    elif not matches and _NEEDS_A_COMMAND.search(_masked(prompt, _QUOTED, _PASTED)):
        yield "run", prompt  # A small model cannot count what it reads, or choose a glob.
    ends = [*(each.start() for each in matches[1:]), len(prompt)]
    for match, end in zip(matches, ends, strict=False):
        kind = next(each for each in _VERBS if match[each])
        yield kind, prompt[match.start(kind) : end]


def _masked(text: str, *patterns: re.Pattern[str]) -> str:
    """Every other character keeps its place."""
    for pattern in patterns:
        text = pattern.sub(lambda found: "_" * len(found[0]), text)
    return text
