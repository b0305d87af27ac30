"""Files that are given to a command of nod, when they are far too large or deep."""

import json
import os

import pytest

from tests.limits.capped import GIB, cap, nested

RECORDING = '{"format": "acp-recording", "version": 1}\n'
CHECKING = ["check-client", "--expected-failures", "file", "--", "true", "{agent}"]
GENERATING = ["codegen", "file", "--out", "package"]
KIND = {"type": "object", "properties": {}, "x-kind": "my/note", "x-version": 10**9}
CASES = {
    "recording": (["scripted-agent", "--replay", "file"], RECORDING, GIB, "over 64 MiB"),
    "image": (["ask", "--image", "file", "Look."], "GIF89a", GIB, "20 MiB"),
    "tokens": (["serve", "--listen=127.0.0.1:0", "--token-file=file"], "{", GIB, "1,048,576 bytes"),
    "dotted key": (CHECKING, "a." * 100_000 + "a = 1", None, "200 dots"),
    "deep list": (CHECKING, f"a = {nested(100_000)}", None, "nested too deeply"),
    "deep schema": (GENERATING, nested(100_000), None, "nested too deeply"),
    "version": (GENERATING, json.dumps(KIND), None, "Count up by one"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_file_past_a_limit_is_refused_by_its_name(world, name):
    words, start, size, cause = CASES[name]
    path = world.write("file", start)
    os.truncate(path, size or len(start))
    world.script("Never.")
    done = world.run(*words, preexec_fn=lambda: cap(os.getpid()))
    path.unlink()
    assert done.returncode in (1, 2)
    assert cause in " ".join(done.stderr.replace("│", "").split())
    assert ("file" in done.stderr, "Traceback" in done.stderr) == (True, False)
