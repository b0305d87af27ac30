"""Whatever the text, a parser gives a result or its own kind of error, and in good time."""

from contextlib import suppress

import pytest

from tests.fuzz.drawing import draws
from tests.fuzz.parsers import PARSERS
from tests.limits.capped import cpu_limit


@pytest.fixture(autouse=True)
def _no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)


def joined(draw, parser, most):
    return "".join(draw.choices(parser.pieces, k=draw.randint(0, most)))


@pytest.mark.parametrize("name", PARSERS)
def test_any_text_gives_a_result_or_a_clear_error(name, tmp_path):
    parser, taken = PARSERS[name], 0
    for draw in draws(100):
        with suppress(*parser.errors):
            parser.parse(joined(draw, parser, draw.choice([3, 12])), tmp_path)
            taken += 1
    assert taken > 0


@pytest.mark.parametrize("name", PARSERS)
def test_a_long_text_of_one_motif_takes_no_quadratic_time(name, tmp_path):
    parser = PARSERS[name]
    for draw in draws(4):
        start, end = joined(draw, parser, 2), joined(draw, parser, 2)
        motif = joined(draw, parser, 2) + draw.choice(parser.pieces)
        with cpu_limit(repr((start, motif, end))), suppress(*parser.errors):
            parser.parse(start + motif * (parser.size // len(motif)) + end, tmp_path)
