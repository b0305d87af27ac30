"""The scan follows changes without walking the workspace again."""

import os
import random
import shutil
from contextlib import closing, suppress

import pytest

from nod.config import Workspace
from nod.permissions.files.secret_files import SECRET_FILES
from nod.permissions.paths import SessionDirs
from nod.permissions.policy import Policy
from nod.sandbox.path_rules import PathRules
from nod.sandbox.scan import Scan
from nod.system.inotify import Inotify
from nod_protocol.settings import Permissions
from tests.support.tool_runs import needs_proc

pytestmark = needs_proc

NAMES = ["a", "b", "c", ".env", "AGENTS.md", ".git", ".ssh", "x.key", ".aws", "credentials"]


def found(scan, root):
    dirs = SessionDirs.of(Workspace(root), None, root / "outputs")
    scan.refresh(PathRules(Policy(Permissions(deny=["read(a/*/c)"])), dirs, "/nowhere"))
    return set(scan.found())


def change_something(draw, root):
    folders = [it for it, _, _ in os.walk(root)]
    path, other = (os.path.join(draw.choice(sorted(folders)), draw.choice(NAMES)) for _ in "12")
    changes = [os.mkdir, os.mkdir, os.mknod, os.unlink, shutil.rmtree]
    with suppress(OSError):
        draw.choice([*changes, *[lambda it: os.rename(it, other)] * 3])(path)


@pytest.mark.parametrize("is_watched", [True, False])
def test_after_any_changes_it_finds_what_a_fresh_walk_would(tmp_path, monkeypatch, is_watched):
    if not is_watched:
        monkeypatch.setattr(Inotify, "watch", lambda *_: False)
    draw, most = random.Random(1), 0
    with closing(Scan([str(tmp_path)])) as scan:
        for _ in range(80):
            for _ in range(draw.randrange(12)):
                change_something(draw, tmp_path)
            with closing(Scan([str(tmp_path)])) as fresh:
                assert (now := found(scan, tmp_path)) == found(fresh, tmp_path)
            most = max(most, len(now))
    assert most > 10


def test_a_change_lists_no_folder_that_was_there(tmp_path, monkeypatch):
    (tmp_path / "old/deep").mkdir(parents=True)
    with closing(Scan([str(tmp_path)])) as scan:
        assert not found(scan, tmp_path)
        (tmp_path / "old/deep/.env").touch()
        monkeypatch.setattr(os, "scandir", None)
        assert [each.path for each in found(scan, tmp_path)] == [str(tmp_path / "old/deep/.env")]


def test_the_quick_check_of_names_passes_over_no_secret_one(tmp_path):
    names = [each.replace("*", "x") + end for each in SECRET_FILES for end in ("", ".bak")]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    with closing(Scan([str(tmp_path)])) as scan:
        hidden = {each.path for each in found(scan, tmp_path) if each.access == "hidden"}
    assert hidden == {str(tmp_path / name) for name in names}
