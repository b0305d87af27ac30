"""A file is written all or nothing, and keeps what it has besides its content."""

import errno
import os
import resource
import signal
import struct
import subprocess
import sys

import pytest

from nod.system.file_writes import write_file
from tests.support.tool_runs import eventually

needs_xattr = pytest.mark.skipif(not hasattr(os, "setxattr"), reason="Linux only")

KILLED = """
import os, pathlib, signal, sys
from nod.system import file_writes

def die(*arguments):
    os.kill(os.getpid(), signal.SIGKILL)

def blocks():
    yield b"new " * 5000
    if moment.startswith("drafting"):
        die()

def half_copy(source, target, start, end):
    os.pwrite(target, b"new ", 0)
    die()

path, moment = pathlib.Path(sys.argv[1]), sys.argv[2]
if moment == "drafting under a name":
    vars(os).pop("O_TMPFILE", None)
file_writes._copy = half_copy
file_writes.write_file(path, blocks(), die if moment == "renaming" else lambda: None)
"""


def access_list(user):
    """In Linux's binary form: the owner and `user` may read and write, and others read."""
    entries = (1, 6, -1), (2, 6, user), (4, 4, -1), (0x10, 6, -1), (0x20, 4, -1)
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each) for each in entries)


def attributes(path):
    return {key: os.getxattr(path, key) for key in os.listxattr(path)}


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "a").write_bytes(b"old text")
    return path


@pytest.mark.parametrize("content", [b"", b"new", b"a much longer text"])
def test_both_names_of_a_hard_link_change(path, content):
    os.link(path, other := path.with_name("b"))
    write_file(path, [content])
    assert (other.read_bytes(), other.samefile(path)) == (content, True)
    assert sorted(os.listdir(path.parent)) == ["a", "b"]


@needs_xattr
def test_the_access_list_and_attributes_stay_and_none_is_inherited(path):
    (plain := path.with_name("plain")).write_bytes(b"old")
    os.setxattr(path, "system.posix_acl_access", access_list(1234))
    os.setxattr(path, "user.origin", b"here")
    os.setxattr(path.parent, "system.posix_acl_default", access_list(4321))
    for file in (path, plain):
        before = attributes(file), file.stat().st_mode
        write_file(file, [b"new"])
        assert (attributes(file), file.stat().st_mode, file.read_bytes()) == (*before, b"new")


@pytest.mark.parametrize(("call", "code"), [("fchown", errno.EPERM), ("replace", errno.EBUSY)])
def test_a_file_of_another_owner_or_on_a_mount_is_written_in_place(path, monkeypatch, call, code):
    def refuse(*arguments):
        raise OSError(code, os.strerror(code))

    inode = path.stat().st_ino
    monkeypatch.setattr(os, call, refuse)
    write_file(path, [b"new"])
    assert (path.read_bytes(), path.stat().st_ino) == (b"new", inode)
    assert os.listdir(path.parent) == ["a"]


def test_a_copy_that_runs_out_of_room_leaves_the_old_content(path):
    os.link(path, path.with_name("b"))
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with pytest.raises(OSError, match="too large"):
            write_file(
                path,
                [b"x" * 100],
                lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, limit[1])),
            )
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert path.read_bytes() == b"old text"


@pytest.mark.parametrize("moment", ["drafting", "drafting under a name", "renaming", "copying"])
def test_a_kill_leaves_a_whole_file_and_no_draft(path, moment):
    if moment == "copying":
        os.link(path, path.with_name("b"))
    names = set(os.listdir(path.parent))
    assert (
        subprocess.run([sys.executable, "-c", KILLED, path, moment]).returncode == -signal.SIGKILL
    )
    whole = b"new " * 5000 if moment == "copying" else b"old text"
    eventually(lambda: set(os.listdir(path.parent)) == names and path.read_bytes() == whole)
