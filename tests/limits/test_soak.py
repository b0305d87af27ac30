import sys

import pytest

from tests.limits import soak


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_a_short_soak_leaks_nothing(tmp_path):
    (warm, last), seen = soak.run(tmp_path.resolve(), turns=160, stretches=2)
    assert soak.leaks(warm, last) == [], (warm, last)
    assert seen.keys() >= {*soak.KINDS, "sessions made", "sessions loaded", "sessions deleted"}
