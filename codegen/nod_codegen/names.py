"""Python names for what a schema names freely."""

import itertools
import keyword
import re
import unicodedata
from collections.abc import Iterable

_IMPORTED_BY_MODELS = {
    *("Annotated", "Any", "Literal", "Optional", "Union", "TypeAliasType", "MISSING"),
    *("TypeAlias", "TYPE_CHECKING", "NoneDefault", "JsonDefault"),
    *("AwareDatetime", "BaseModel", "ConfigDict", "Field", "IPv4Address", "IPv6Address", "UUID"),
    *("SchemaModel", "SchemaValue", "Schemas", "SCHEMAS", "KINDS", "None", "True", "False"),
}


def class_name(text: str) -> str:
    """`GithubUsername` for `github_username`. It is empty if `text` has no letter or digit."""
    return "".join(word[0].upper() + word[1:] for word in _words(text))


def attribute_name(text: str) -> str:
    """`get_sum` for `get-sum`."""
    name = "_".join(_words(text)).lower()
    is_usable = name.isidentifier() and not keyword.iskeyword(name) and name != "self"
    return name if is_usable else f"tool_{name}"


def _words(text: str) -> list[str]:
    normal = unicodedata.normalize("NFKC", text)  # As Python reads an identifier.
    return re.findall(r"[^\W_]+", "".join(c if f"a{c}".isidentifier() else " " for c in normal))


class Namespace:
    """Hands out class names, each once."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def claim(self, *choices: str) -> str:
        """The first of `choices` that is free, or else the last with a number."""
        usable = [_usable(choice) for choice in choices]
        numbered = (f"{usable[-1]}{number}" for number in itertools.count(2))
        name = next(each for each in itertools.chain(usable, numbered) if each not in self._taken)
        self._taken.add(name)
        return name


def _usable(name: str) -> str:
    if not name[:1].isupper():  # Or a field, which has a lower-case name, could hide it.
        return f"Model{name}"
    return f"{name}Model" if name in _IMPORTED_BY_MODELS else name
