"""Two processes with homes of their own change the same files at random."""

import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack

from tests.fuzz.drawing import draws
from tests.tools.files.edit import random_writer


def run_two(world, draw):
    with ExitStack() as stack:
        writers = []
        for home in ("one", "other"):
            arguments = [str(draw.getrandbits(16)), world.workspace, world.root / home]
            command = [sys.executable, random_writer.__file__, *arguments]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            writers.append(stack.enter_context(subprocess.Popen(command, env=world.env, **pipes)))
        assert [each.stdout.readline() for each in writers] == [b"ready\n"] * 2
        for writer in writers:
            writer.stdin.close()
        return [json.load(writer.stdout) for writer in writers]


def test_no_reported_change_is_lost_and_no_unseen_line_is_overwritten(world):
    paths = [world.write(name, "") for name in random_writer.FILES]
    (world.workspace / "link").symlink_to("a")
    os.link(world.workspace / "sub/b", world.workspace / "hard")
    names = sorted(world.workspace.rglob("*"))
    for draw in draws(1):
        due = Counter()
        for path in paths:
            due.update(lines := [f"<{path.name}{number}>" for number in range(12)])
            path.write_text("\n".join([*lines, ""]))
        done = Counter()
        for report in run_two(world, draw):
            assert report["unseen"] == []
            due.update(report["added"])
            due.subtract(report["removed"])
            done.update(report["done"])
        assert Counter(line for path in paths for line in path.read_text().split()) == due
        assert sorted(world.workspace.rglob("*")) == names
        assert min(done[kind] for kind in ("edit", "write", "outside")) >= 3, done
