"""Searches the index with PostgreSQL's full-text search.

Words are parted and folded here, as SQLite's tokenizer does it, so that results depend on neither
the backend nor the database's locale. A `tsvector` finds the entries that hold every word. Its
positions end at 16,383, so a phrase such as `os.path` is then sought in the folded text.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from nod.record.index.queries import TextQuery
from nod.record.index.text import MARK, normalize
from nod.record.sql import Connection

MAX_VOCABULARY_BYTES = 1_000_000
"""What one entry's distinct words may take in a `tsvector`."""

_WORD_CHARACTERS = 200
_POSITIONS_PER_WORD = 4
_BYTES_PER_WORD = 4 + 2 * _POSITIONS_PER_WORD
_WORD = re.compile(r"(?:[^\W_][\u0300-\u036f]*)+")
_ACCENT = re.compile(r"[\u0300-\u036f]")


def searchable(text: str) -> tuple[str, str]:
    """Its folded words, each between spaces, and the same as a `tsvector`."""
    words, room = _words(text), MAX_VOCABULARY_BYTES
    positions: dict[str, list[str]] = {}
    for position, word in enumerate(words, 1):
        if word in positions:
            if len(positions[word]) < _POSITIONS_PER_WORD:
                positions[word].append(str(position))
        elif (room := room - len(word.encode()) - _BYTES_PER_WORD) >= 0:
            positions[word] = [str(position)]
    vector = " ".join(f"'{word}':{','.join(places)}" for word, places in positions.items())
    return _spaced(words), vector


class PostgresQuery(TextQuery):
    def __init__(self, db: Connection, query: str, *columns: str) -> None:
        self.db = db
        self._sought, self._text = normalize(query), " || ".join(columns)
        self._phrases = list(filter(None, map(_words, dict.fromkeys(self._sought.split()))))
        if self._phrases:
            words = " & ".join(f"'{word}'" for phrase in self._phrases for word in phrase)
            longer = [_spaced(phrase) for phrase in self._phrases if len(phrase) > 1]
            self.parameters = {"words": words, "phrases": longer}
            self.condition = f"""words @@ :words::tsquery
            AND ({" OR ".join(f"{column} != ''" for column in columns)})
            AND 0 < ALL (SELECT strpos(folded, unnest(:phrases::text[])))"""
            self.rank = "-ts_rank(words, :words::tsquery, 1)"
        else:
            self.parameters = {"sought": self._sought}
            self.condition = f":sought != '' AND strpos({self._text}, :sought) > 0"
            self.rank = "0 * rowid"
        self.best_rowid = f"(array_agg(rowid ORDER BY {self.rank}, rowid))[1]"

    def _marked(self, rowids: list[int]) -> Iterator[tuple[int, str, str]]:
        query = f"SELECT rowid, kind, {self._text} FROM entries WHERE rowid = ANY (?)"
        for rowid, kind, text in self.db.execute(query, (rowids,)):
            start = self._first_match(text)
            yield rowid, kind, f"{text[:start]}{MARK}{text[start:]}"

    def _first_match(self, text: str) -> int:
        if not self._phrases:
            return text.find(self._sought)
        found = list(_WORD.finditer(text))
        folded = _spaced(_fold(match[0]) for match in found)
        start = max(folded.find(_spaced(self._phrases[0])), 0)
        return found[folded.count(" ", 0, start)].start()


def _words(text: str) -> list[str]:
    return list(map(_fold, _WORD.findall(text)))


def _fold(word: str) -> str:
    word = word[:_WORD_CHARACTERS].lower()
    if word.isascii():
        return word
    return unicodedata.normalize(
        "NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word.casefold()))
    )


def _spaced(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "
