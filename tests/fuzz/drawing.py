"""Seeded draws, and ways to damage what was drawn.

`FUZZ_SCALE=100` makes every run a hundred times as long. `FUZZ_SEED=n` starts at the seed `n`,
which a failure prints.
"""

import copy
import itertools
import os
import random

SCALE = float(os.environ.get("FUZZ_SCALE", "1"))
FIRST_SEED = int(os.environ.get("FUZZ_SEED", "0"))

_LETTERS = [*'ab "\\/\n\r\t,:[]{}\0é\u2028\ufeff😀', "data:", "[DONE]"]
_ODD_BYTES = [
    *(bytes([each]) for each in b'\n\r "\\,:[]{}0-e\0\xff'),
    *(b"\xef\xbb\xbf", b"\\ud83d", b"1e999", b"NaN", b"9" * 30),
]


def draws(count):
    """One generator for each round, so that any round can be played again by itself."""
    for seed in range(FIRST_SEED, FIRST_SEED + round(count * SCALE)):
        try:
            yield random.Random(seed)
        except GeneratorExit:
            print(f"FUZZ_SEED={seed}")
            raise


def text(draw, most=6):
    return "".join(draw.choices(_LETTERS, k=draw.randint(0, most)))


def value(draw, depth=2):
    """Any JSON value, with a liking for those that programs trip over."""
    kind = draw.random()
    if depth and kind < 0.15:
        return [value(draw, depth - 1) for _ in range(draw.randrange(3))]
    if depth and kind < 0.3:
        return {text(draw): value(draw, depth - 1) for _ in range(draw.randrange(3))}
    if kind < 0.55:
        return text(draw)
    return draw.choice([None, True, False, 0, 1, 2, -1, 0.5, 1e308, 2**63, 10**400, "", "1"])


def deep(depth):
    nest = []
    for _ in range(depth - 1):
        nest = [nest]
    return nest


def pieces(draw, whole):
    """`whole`, cut at random. Some pieces may be empty."""
    cuts = sorted(draw.randint(0, len(whole)) for _ in range(draw.choice([0, 1, 3, 30])))
    return [whole[start:end] for start, end in itertools.pairwise([0, *cuts, None])]


def with_bytes_damaged(draw, data):
    for _ in range(draw.randint(1, 3)):
        at = draw.randint(0, len(data))
        data = data[:at] + draw.choice([b"", *_ODD_BYTES]) + data[at + draw.choice([0, 1, 9]) :]
    return data


def with_values_damaged(draw, document):
    """A copy in which a few values are dropped, doubled, swapped for another's, or made up."""
    document = copy.deepcopy(document)
    for _ in range(draw.randint(1, 3)):
        if not (places := list(_places(document))):
            break
        (holder, key), (other, other_key) = draw.choices(places, k=2)
        how = draw.random()
        if how < 0.2:
            del holder[key]
        elif how < 0.3 and isinstance(holder, list):
            holder.insert(draw.randrange(len(holder)), copy.deepcopy(holder[key]))
        elif how < 0.5:
            holder[key] = copy.deepcopy(other[other_key])
        else:
            holder[key] = deep(draw.randint(190, 200)) if how < 0.55 else value(draw)
    return document


def _places(holder, depth=8):
    if depth and isinstance(holder, list | dict):
        for key in range(len(holder)) if isinstance(holder, list) else holder:
            yield holder, key
            yield from _places(holder[key], depth - 1)
