"""A file of a gibibyte, and a tree of 100,000 files."""

import os

import pytest

from tests.limits.capped import GIB, MIB

LINE = b"%s\n" % (b"x" * 127)
LINES = GIB // len(LINE)


@pytest.fixture
def huge(nod):
    """Makes a file by repeating a piece. It is not sparse, since ripgrep stops at a NUL."""
    path = nod.world.workspace / "huge.log"

    def make(piece, end):
        with path.open("wb") as file:
            file.writelines([piece * (MIB // len(piece))] * (GIB // MIB))
            file.write(end)
        return path

    yield make
    path.unlink()


def end_of(path):
    with path.open("rb") as file:
        file.seek(-30, os.SEEK_END)
        return file.read()


def test_a_file_of_a_gibibyte_is_read_searched_and_changed(nod, huge):
    path, file = huge(LINE, b"the needle\n"), {"file_path": "huge.log"}
    assert "you have not read it" in nod.use("edit", **file, old_string="x", new_string="")
    assert nod.use("read", **file, limit=1).startswith(f"1\t{LINE.decode()}[There is more.")
    assert nod.use("read", **file, offset=LINES + 1) == f"{LINES + 1}\tthe needle"
    assert nod.use("grep", pattern="needle") == f"huge.log:{LINES + 1}:the needle"

    edited = nod.use("edit", **file, old_string="the needle", new_string="a pin")
    assert edited == f"Edited {path} at line {LINES + 1}."
    assert (path.stat().st_size, end_of(path)) == (GIB + 6, LINE[-24:] + b"a pin\n")

    assert "too large for you to see whole" in nod.use("write", **file, content="Short.")


def test_a_gibibyte_with_no_line_ends_is_read_and_searched(nod, huge):
    huge(b"x", b"needle")
    assert nod.use("read", file_path="huge.log").startswith(f"1\t{'x' * 2000}… [line cut")
    assert nod.use("grep", pattern="needle").startswith("huge.log:1:")


def test_an_edit_cannot_multiply_a_file(nod):
    path = nod.world.write("a.txt", "a" * MIB)
    nod.use("read", file_path="a.txt")
    text = nod.use(
        "edit", file_path="a.txt", old_string="a", new_string="b" * MIB, replace_all=True
    )
    assert "would add 1,099,510,579,200 bytes" in text
    assert path.read_bytes() == b"a" * MIB


def test_many_lines_with_mixed_ends_are_edited(nod):
    path = nod.world.write("b.txt", b"lf\n" + b"".join(b"%d\r\n" % n for n in range(700_000)))
    nod.use("read", file_path="b.txt")
    nod.use("edit", file_path="b.txt", old_string="lf\n0\n1\n", new_string="0\nlf\nnew\n")
    assert path.read_bytes().startswith(b"0\r\nlf\nnew\r\n2\r\n")


def test_a_long_pattern_is_refused_before_its_braces_are_expanded(nod):
    assert "over 4,096 characters" in nod.use("glob", pattern="{a,b}" * 8 + "x" * 2 * MIB)


def test_a_tree_of_100000_files_opens_and_is_searched(nod):
    tree = nod.world.root / "tree"
    for folder in range(100):
        (place := tree / str(folder)).mkdir(parents=True)
        (first := place / "0.py").write_text("hay\n")
        for number in range(1, 1000):  # To a search, a link is a file like any other.
            os.link(first, f"{place}/{number}.py")
    (tree / "57/newest.py").write_text("needle\n")
    os.utime(tree / "57/newest.py", (2**32, 2**32))

    nod.client.new(cwd=str(tree))
    *paths, more = nod.use("glob", pattern="**/*.py").splitlines()
    assert (paths[0], len(paths), more[:12]) == ("57/newest.py", 100, "[Older files")
    assert nod.use("grep", pattern="needle") == "57/newest.py:1:needle"
    assert len(nod.use("grep", pattern="hay").splitlines()) == 251
