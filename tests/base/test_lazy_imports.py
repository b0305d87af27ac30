import gc
import sys

import pytest

from nod.base.lazy_imports import import_uncollected


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Writes the module `sample`. The collector starts on and unfrozen, and ends so."""
    monkeypatch.syspath_prepend(tmp_path)
    yield (tmp_path / "sample.py").write_text
    sys.modules.pop("sample", None)
    gc.enable()
    gc.unfreeze()


def test_the_collector_rests_only_during_the_import(module):
    module("import gc; was_on = gc.isenabled()")
    assert import_uncollected("sample").was_on is False
    assert (gc.isenabled(), gc.get_freeze_count()) == (True, 0)


def test_it_is_on_again_after_an_import_that_fails(module):
    module("1 / 0")
    with pytest.raises(ZeroDivisionError):
        import_uncollected("sample")
    assert gc.isenabled()


def test_a_collector_that_the_program_disabled_stays_off(module):
    module("")
    gc.disable()
    import_uncollected("sample")
    assert not gc.isenabled()


def test_what_the_program_froze_stays_frozen(module):
    module("")
    gc.freeze()
    import_uncollected("sample")
    assert gc.get_freeze_count() > 0
