"""A session's changes as a unified diff, in git's form, with no secret in it."""

import difflib
import os
import re
import stat
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from nod.base.errors import NodError
from nod.base.line_diff import split_lines
from nod.base.redaction import redact
from nod.permissions import Gate
from nod.permissions.files.secret_values import secrets_in
from nod.snapshots.changes import Change
from nod.snapshots.repository import Version
from nod.snapshots.store import SnapshotStore
from nod.snapshots.versions import MIB, LeftOut
from nod_protocol import Model
from nod_protocol.record import Entry

MAX_COMPARED_BYTES = 1 * MIB

_UNMENTIONED = (LeftOut.IGNORED, LeftOut.GIT, LeftOut.SPECIAL, LeftOut.OTHERS)
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY")
_ESCAPED = re.compile(r'["\\\x00-\x1f\x7f-\x9f\udc80-\udcff]')


def session_patch(
    store: SnapshotStore, entries: Sequence[Entry[Model]], gate: Gate, secrets: Collection[str]
) -> str:
    """Lines that start with `#` come first, and tell of changes that the diff does not show."""
    try:
        with store.reading():
            net = store.net_changes(entries)
            patch = _Patch(store, net.runs, gate, secrets)
            sections = [text for path in sorted(net.runs) for text in patch.sections(path)]
    except OSError as error:
        raise NodError(f"The session's snapshots cannot be read: {error}.") from error
    notes = [f"# Turn {turn} has no snapshot.\n" for turn in net.missing]
    unshown = {path: why.reason for path, why in net.left_out.items() if why not in _UNMENTIONED}
    for path, reason in sorted((unshown | patch.unshown).items()):
        notes.append(f"# Not shown: {quoted(store.short(path))} ({reason})\n")
    return "".join([*notes, *sections])


def quoted(name: str) -> str:
    """As git writes a name with a control character, or one that is not UTF-8."""
    escaped = _ESCAPED.sub(lambda it: "".join(f"\\{n:03o}" for n in os.fsencode(it[0])), name)
    return name if escaped == name else f'"{escaped}"'


class _Patch:
    def __init__(
        self,
        store: SnapshotStore,
        runs: dict[str, list[Change]],
        gate: Gate,
        secrets: Collection[str],
    ) -> None:
        self._store = store
        self._runs = runs
        self._secrets = {*secrets, *gate.secrets_to_redact("", Path(store.cwd))}
        self._secret_ids: set[bytes] = set()  # A secret file stays one when it is renamed.
        self.unshown: dict[str, str] = {}
        for path, changes in runs.items():
            files = {_as_file(each) for change in changes for each in change[:2]} - {None}
            if files and (reason := gate.read_restriction(Path(path))):
                self.unshown[path] = reason
                for version in filter(None, files):
                    content = self._read(version)
                    self._secret_ids |= {version.id} if content.strip() else set()
                    text = content[:MAX_COMPARED_BYTES].decode(errors="replace")
                    self._secrets |= secrets_in(os.path.basename(path), text)

    def sections(self, path: str) -> Iterator[str]:
        for change in () if path in self.unshown else self._runs[path]:
            old, new = _as_file(change.before), _as_file(change.after)
            if old and new and stat.S_IFMT(old.mode) != stat.S_IFMT(new.mode):
                yield from self._section(path, old, None)
                yield from self._section(path, None, new)
            elif old or new:
                yield from self._section(path, old, new)

    def _section(self, path: str, old: Version | None, new: Version | None) -> Iterator[str]:
        before, after = self._read(old), self._read(new)
        is_renamed_secret = any(each and each.id in self._secret_ids for each in (old, new))
        if is_renamed_secret or any(map(_PRIVATE_KEY.search, (before, after))):
            self.unshown[path] = "it holds secrets"
            return
        if max(len(before), len(after)) > MAX_COMPARED_BYTES and before != after:
            self.unshown[path] = "too large to compare"
            return
        old_lines, new_lines = ([], []) if before == after else map(self._lines, (before, after))
        if old_lines is None or new_lines is None:
            self.unshown[path] = "not UTF-8 text"
            return
        name = self._store.short(path).lstrip("/")
        left, right = quoted(f"a/{name}"), quoted(f"b/{name}")
        yield f"diff --git {left} {right}\n"
        if old and new and old.mode != new.mode:
            yield f"old mode {old.mode:o}\nnew mode {new.mode:o}\n"
        elif not (old and new) and (only := old or new):
            yield f"{'new' if new else 'deleted'} file mode {only.mode:o}\n"
        left, right = left if old else "/dev/null", right if new else "/dev/null"
        left, right = (each + "\t" * (" " in each) for each in (left, right))
        for line in difflib.unified_diff(old_lines, new_lines, left, right):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"

    def _read(self, version: Version | None) -> bytes:
        return self._store.repository.read(version.id) if version else b""

    def _lines(self, content: bytes) -> list[str] | None:
        """None for what is not text in UTF-8."""
        try:
            text = content.decode()
        except UnicodeDecodeError:
            return None
        return None if "\0" in text else split_lines(redact(text, self._secrets))


def _as_file(version: Version | None) -> Version | None:
    return None if version is None or version.is_folder else version
