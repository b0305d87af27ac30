"""The diff of a long change is found another way, and must be as true."""

import random

import pytest

from nod.cli.display.diffs import diff_lines
from nod_protocol.record import FileChange


@pytest.mark.parametrize("seed", range(10))
def test_a_long_diff_turns_the_old_text_into_the_new(seed):
    chance = random.Random(seed)
    old = [f"line {chance.randrange(3 + 100 * seed)}" for _ in range(2000)]
    new = list(old)
    for _ in range(40):
        at = chance.randrange(len(new))
        new[at : at + chance.randrange(4)] = [f"new {at}"] * chance.randrange(4)
    texts = {"old_text": "\n".join([*old, ""]), "new_text": "\n".join([*new, ""])}
    lines = diff_lines(FileChange(path="/a", **texts))
    removed = {line.number for line in lines if line.sign == "-"}
    result = [text for number, text in enumerate(old, 1) if number not in removed]
    for line in lines:
        if line.sign == "+":
            result.insert(line.number - 1, line.text)
    assert result == new
    assert seed == 0 or len(removed) <= 200
