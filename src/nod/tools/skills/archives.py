"""Extracts an untrusted zip or tar archive."""

import bz2
import gzip
import io
import lzma
import os
import posixpath
import shutil
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from nod.tools.skills.folders import folders_to_unpack
from nod.tools.skills.limits import InstallError, Quota

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_FORMAT_ERRORS = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError)
_CHUNK_BYTES = 1024 * 1024
_MAX_LINK_BYTES = 4096
_MAX_FOLDER_DEPTH = 32
_MAX_ZIP_DIRECTORY_BYTES = 4 * 1024 * 1024
_MAX_TAR_HEADER_BYTES = 64 * 1024
_MAX_PAX_FIELDS = 100
_LIST_TOO_LONG = "the archive's list of files is too long"


@dataclass(frozen=True)
class _Member:
    """A file, a link, or else a folder."""

    name: str
    size: int = 0
    mode: int = 0
    open: Callable[[], Any] | None = None
    link: str | None = None


class _CappedReader(io.BufferedReader):
    """Caps each read: `zipfile` and `tarfile` parse a directory or header whole, in memory."""

    max_read_bytes: int | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        if self.max_read_bytes and size and size > self.max_read_bytes:
            raise InstallError(_LIST_TOO_LONG)
        return super().read(size)


def is_archive(head: bytes) -> bool:
    """Judged by a file's first 512 bytes."""
    return head.startswith((b"PK", *_DECOMPRESSORS)) or head[257:262] == b"ustar"


def unpack(archive: Path, folder: Path, subfolder: str, wanted: str | None) -> None:
    """Unpack the skills. Every member is checked before the first is written."""
    Quota().charge(archive.stat().st_size)
    try:
        with _CappedReader(io.FileIO(archive)) as file, _members(file) as listed:
            quota, members, listing = Quota(), [], list(map(_checked, listed))
            kept = folders_to_unpack((each.name for each in listing), subfolder, wanted)
            for member in listing:
                if not kept.isdisjoint(PurePosixPath(member.name).parents):
                    quota.charge(member.size)
                    members.append((_destination(member, folder), member))
            _write(members)
    except (*_FORMAT_ERRORS, ValueError, RuntimeError, OSError) as error:
        cause = getattr(error, "strerror", None) or str(error)[:200]
        raise InstallError(f"the archive is damaged or cannot be unpacked ({cause})") from None


def _checked(member: _Member) -> _Member:
    path = PurePosixPath(member.name)
    if path.is_absolute() or ".." in path.parts:
        raise InstallError(f"the path {member.name[:200]!r} leads out of the archive")
    if len(path.parts) > _MAX_FOLDER_DEPTH:
        raise InstallError(f"the archive is more than {_MAX_FOLDER_DEPTH} folders deep")
    return member


def _destination(member: _Member, folder: Path) -> Path:
    path = PurePosixPath(member.name)
    if member.link is not None:
        target = posixpath.normpath(path.parent / member.link)
        if target.startswith("/") or target.split("/")[0] == "..":
            raise InstallError(f"the link {member.name[:200]!r} leads out of the archive")
    return folder / path


def _write(members: list[tuple[Path, _Member]]) -> None:
    """Links come last, when every folder exists, so that nothing is written through one."""
    for path, member in members:
        is_folder = member.open is None and member.link is None
        (path if is_folder else path.parent).mkdir(parents=True, exist_ok=True)
        if member.open is not None:
            with member.open() as content, path.open("wb") as file:
                shutil.copyfileobj(content, file, _MAX_TAR_HEADER_BYTES)  # Within the read cap.
            path.chmod(0o755 if member.mode & stat.S_IXUSR else 0o644)
    for path, member in members:
        if member.link is not None:
            path.symlink_to(member.link)


@contextmanager
def _members(file: _CappedReader) -> Iterator[Iterator[_Member]]:
    head = file.read(8)
    file.seek(0)
    if head.startswith(b"PK"):
        file.max_read_bytes = _MAX_ZIP_DIRECTORY_BYTES
        with zipfile.ZipFile(file) as zipped:
            yield (_zip_member(zipped, each) for each in zipped.infolist())
    else:
        with _uncompressed(file, head) as plain:
            plain.max_read_bytes = _MAX_TAR_HEADER_BYTES
            with tarfile.open(fileobj=plain, mode="r:") as tar:
                yield (_tar_member(tar, each) for each in tar)


@contextmanager
def _uncompressed(file: _CappedReader, head: bytes) -> Iterator[_CappedReader]:
    """Decompresses to a temporary file first, so that bytes which `tarfile` skips count too."""
    opener = next((_DECOMPRESSORS[each] for each in _DECOMPRESSORS if head.startswith(each)), None)
    if opener is None:
        yield file
        return
    quota = Quota()
    with opener(file) as stream, tempfile.TemporaryFile() as plain:
        while chunk := stream.read(_CHUNK_BYTES):
            quota.charge(len(chunk), entries=0)
            plain.write(chunk)
        plain.seek(0)
        with _CappedReader(io.FileIO(plain.fileno(), closefd=False)) as reader:
            yield reader


def _zip_member(zipped: zipfile.ZipFile, info: zipfile.ZipInfo) -> _Member:
    # Only for these does `zipfile` stop at the size that the archive declares.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InstallError("the zip is compressed with another method than deflate")
    name, mode = info.filename.replace("\\", "/"), info.external_attr >> 16
    if stat.S_ISLNK(mode):
        with zipped.open(info) as content:
            return _Member(name, link=os.fsdecode(content.read(_MAX_LINK_BYTES)))
    if name.endswith("/"):
        return _Member(name)
    return _Member(name, info.file_size, mode, partial(zipped.open, info))


def _tar_member(tar: tarfile.TarFile, info: tarfile.TarInfo) -> _Member:
    if len(info.pax_headers) > _MAX_PAX_FIELDS:  # Global headers are copied into every member.
        raise InstallError(_LIST_TOO_LONG)
    if info.isfile():
        Quota().charge(info.size)  # The whole tar is within the limit, so this could not be in it.
        return _Member(info.name, max(info.size, 0), info.mode, partial(tar.extractfile, info))
    if info.isdir():
        return _Member(info.name)
    if info.issym():
        return _Member(info.name, link=info.linkname)
    if info.islnk():  # A hard link names its target from the top of the archive.
        up = [".."] * len(PurePosixPath(info.name).parent.parts)
        return _Member(info.name, link=posixpath.join(*up, info.linkname))
    raise InstallError(f"{info.name[:200]!r} is a device or a pipe")
