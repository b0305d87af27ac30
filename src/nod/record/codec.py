"""Encodes and decodes entries. What cannot be read in full is refused, never guessed at."""

import codecs
import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from nod.base import json_text
from nod.base.errors import RecordError, SettingsError
from nod.record.openings import opening_json
from nod.record.versions import Upgrades
from nod_protocol import Model
from nod_protocol.base import problems
from nod_protocol.record import KINDS, Entry, Envelope, Kind, Opening, SessionStart, Upgrade
from nod_protocol.record.codes import ALIASES

FORMAT = 1

_LINES_PER_CHECKPOINT = 64
_OWN_LAYOUT = re.compile(rb'{"seq":[1-9]\d*,"time":"[^"]*","kind":"([^"]*)"')
_OWN_KINDS = {kind.name.encode(): kind for kind in KINDS}


class Codec:
    """Knows nod's own kinds of entry, and any that an embedding program adds."""

    def __init__(
        self,
        more_kinds: Iterable[Kind] = (),
        upgrades: Iterable[Upgrade] = (),
        *,
        pass_unknown: bool = False,
    ) -> None:
        """With `pass_unknown`, every entry counts as ignorable: for looking, not for going on."""
        self._pass_unknown = pass_unknown
        self._more = tuple(more_kinds)
        kinds = (*KINDS, *self._more)
        if taken := {kind.name for kind in KINDS} & {kind.name for kind in self._more}:
            raise SettingsError(f"nod itself has the kind {min(taken)!r}. Give yours another name.")
        self._by_name = {kind.name: kind for kind in kinds}
        self._by_data = {kind.data: kind for kind in kinds}
        self._upgrades = Upgrades(upgrades, self._by_name)

    def is_forked(self, entry: Entry[Model]) -> bool:
        """Whether a fork of the session starts with this entry."""
        kind = self._by_data.get(type(entry.data))
        return kind is not None and kind.forked

    def encode(
        self, seq: int, data: Model, *, is_read_back: bool = False
    ) -> tuple[Entry[Model], bytes]:
        """A new entry and its line. The entry is read from the line, as it will be on a reopen.

        That is spared for data that `is_read_back` already, having come out of another record.
        """
        kind = self._by_data.get(type(data))
        if kind is None:
            raise TypeError(f"{type(data).__name__} is no kind of entry that this agent knows")
        time = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        head = {"seq": seq, "time": time, "kind": kind.name}
        head |= {"version": kind.version} if kind.version > 1 else {}
        if is_read_back and isinstance(data, Opening):
            line = b'%s,"data":%s}' % (json_text.dumps(head)[:-1], opening_json(data))
        else:
            flag = {"ignorable": True} if kind.ignorable else {}
            line = json_text.dumps({**head, "data": data, **flag})
        if is_read_back:
            return Entry(seq, time, kind.name, data, kind.ignorable, kind.version), line + b"\n"
        if kind in self._more:
            kind.data.model_validate_json(json_text.dumps(data))  # Against its whole schema.
        entry = _decode_fast(line, seq) if _is_finite(line) else None
        return entry or self._decode_checked(line, seq), line + b"\n"

    def decode(
        self,
        content: bytes,
        source: object,
        first_seq: int = 0,
        checkpoint: Callable[[], None] = lambda: None,
        *,
        line_number: int | None = None,
    ) -> tuple[list[Entry[Model]], bytes]:
        """The entries in `content`, and the half-written line after them, if there is one.

        `checkpoint` is called now and then, and may raise to stop the work. `line_number` is
        that of the first line, which is not `first_seq + 1` if blank lines came before it.
        """
        lines, tail = split_lines(content)
        entries: list[Entry[Model]] = []
        seq, is_finite = first_seq, _is_finite(content)
        for number, line in enumerate(lines, start=line_number or first_seq + 1):
            if number % _LINES_PER_CHECKPOINT == 0:
                checkpoint()
            entry = _decode_fast(line, seq) if is_finite or _is_finite(line) else None
            if entry is None and not line.strip():
                continue
            try:
                entries.append(entry or self._decode_checked(line, seq))
            except ValueError as error:
                cause = problems(error) if isinstance(error, ValidationError) else error
                raise RecordError(f"Cannot open {source}: line {number}: {cause}") from None
            seq += 1
        if first_seq == 0 and not (entries and isinstance(entries[0].data, SessionStart)):
            raise RecordError(f"Cannot open {source}: line 1: it is not a whole session/start.")
        return entries, tail

    def _decode_checked(self, line: bytes, seq: int) -> Entry[Model]:
        body = _parsed(line)
        if seq == 0:
            _check_format(body)
        envelope = Envelope.model_validate(body)
        if envelope.seq != seq:
            raise ValueError(f"its seq is {envelope.seq} where {seq} is due.")
        kind, version = self._by_name.get(envelope.kind), envelope.version or 1
        if not (envelope.ignorable or self._pass_unknown):
            _require_known(kind, envelope.kind, version)
        if kind is None or version > kind.version:
            return Entry(seq, envelope.time, envelope.kind, envelope, envelope.ignorable, version)
        data = self._data(kind, version, envelope.data)
        return Entry(seq, envelope.time, envelope.kind, data, envelope.ignorable, kind.version)

    def _data(self, kind: Kind, version: int, data: dict[str, Any]) -> Model:
        if version < kind.version:
            return self._upgrades.read(kind, version, data)
        if kind in self._more:
            # As JSON, for types such as dates. And by its types alone: nod 0.1 checked no more
            # than those, so its entries may break a rule such as `uniqueItems`.
            validator = kind.data.__pydantic_validator__
            model: Model = validator.validate_json(json_text.dumps(data), by_name=False)
            return model
        if isinstance(code := data.get("code"), str) and code in ALIASES:
            data = {**data, "code": ALIASES[code].value}
        return kind.data.model_validate(data)


def split_lines(content: bytes) -> tuple[list[bytes], bytes]:
    """The whole lines of a record, and the half-written one after them."""
    *lines, tail = content.removeprefix(codecs.BOM_UTF8).split(b"\n")
    # A last line may be whole, with only its newline missing.
    return ([*lines, tail], b"") if _is_json(tail) else (lines, tail)


def first_line(lines: Iterable[bytes]) -> bytes:
    return next((each for each in lines if each.removeprefix(codecs.BOM_UTF8).strip()), b"")


def _is_finite(text: bytes) -> bool:
    """False for words that the fast path's parser would take for numbers."""
    return b"NaN" not in text and b"Infinity" not in text


def _decode_fast(line: bytes, seq: int) -> Entry[Model] | None:
    """The fast path, for a sound line of one of nod's kinds that is laid out as `encode` does."""
    head = _OWN_LAYOUT.match(line)
    if head is None or (kind := _OWN_KINDS.get(head[1])) is None:
        return None
    try:
        entry = _reader(kind.data)(line, strict=True)
    except ValidationError:
        return None
    is_plain = entry.kind == kind.name and entry.data.__dict__.get("code") not in ALIASES
    return entry if entry.seq == seq and entry.version == kind.version and is_plain else None


@cache
def _reader(data: type[Model]) -> Callable[..., Entry[Model]]:
    return TypeAdapter(Entry[data]).validator.validate_json  # type: ignore[valid-type]


def _require_known(kind: Kind | None, name: str, version: int) -> None:
    if kind is None:
        raise ValueError(
            f"this version of nod does not know the kind {name[:100]!r}. "
            "Update nod, or open the session with the program that wrote it."
        )
    if version > kind.version:
        raise ValueError(
            f"it is a {name!r} entry of version {version}, and this program reads up to "
            f"{kind.version}. Update the program."
        )


def _parsed(line: bytes) -> Any:
    try:
        return json_text.loads(line)
    except ValueError:
        raise ValueError("it is damaged: it is not JSON, or is nested too deeply.") from None


def _check_format(body: Any) -> None:
    match body:
        case {"data": {"format": int(version)}} if version > FORMAT:
            raise ValueError(
                f"it is in format {version}, and this version reads up to {FORMAT}. Update nod."
            )


def _is_json(text: bytes) -> bool:
    try:
        return isinstance(json_text.loads(text), dict)
    except ValueError:
        return False
