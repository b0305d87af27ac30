"""The exact edit that a small model's approximate one is turned into."""

import pytest

from nod.tools.files.edit.loose_edits import exact_edit


@pytest.mark.timeout(30)
@pytest.mark.parametrize(
    ("data", "old", "new"),
    [
        (b"a " * 130_000, b"a  " * 65_000, b"b"),
        (b"\n" * 260_000, b"a " * 100_000 + b"1", b"a " * 100_000 + b"2"),
    ],
    ids=["spacing", "value"],
)
def test_a_long_quotation_is_not_compared_at_every_position(data, old, new):
    assert exact_edit(data, old, new) == (old, new)


def test_a_word_too_long_for_a_name_is_not_multiplied():
    assert exact_edit(b"a " * 1000, b"a", b"b" * 1000) == (b"a", b"b" * 1000)
