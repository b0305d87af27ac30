"""Turns that would never end, and hooks, images and servers' reports that are far too large."""

import itertools
import struct
import zlib

import pytest

from tests.limits.capped import MIB
from tests.support.client import Failed
from tests.support.model_server import Events, Json
from tests.support.world import call


def configured(nod, **settings):
    nod.world.settings(**nod.settings | settings)
    nod.client.new()


def test_the_same_call_again_and_again_ends_the_turn(nod):
    nod.model.play(lambda request: call("job_list"))
    assert (nod.client.prompt(), len(nod.model.requests)) == ("max_turn_requests", 20)


def test_empty_replies_end_the_turn(nod):
    nod.model.play(lambda request: "")
    with pytest.raises(Failed, match="EMPTY_REPLY"):
        nod.client.prompt()
    assert len(nod.model.requests) == 3


def test_children_that_never_stop_end_with_the_budget(nod):
    configured(nod, limits={"requests": 30})
    nod.model.play(lambda request: call("subagent", prompt=str(len(nod.model.requests))))
    assert nod.client.prompt() == "max_turn_requests"
    assert len(nod.model.requests) == 30


def test_the_results_of_one_reply_share_a_part_of_the_window(nod):
    nod.world.write("long", f"{'a' * 99}\n" * 1000)
    nod.result_of([call("read", file_path="long", offset=n + 1) for n in range(200)])
    assert max(len(each.raw) for each in nod.model.requests) < MIB // 2


def test_a_hook_that_prints_gigabytes_is_heard_only_at_its_end(nod, tmp_path):
    once = f"[ -e {tmp_path}/heard ] && exit; : > {tmp_path}/heard"
    sparse = "dd if=/dev/zero bs=1 count=1 seek=4G status=none"
    configured(nod, hooks={"tool/before": [{"command": f"{once}; {sparse}; echo No.; exit 2"}]})
    assert (text := nod.use("job_list")).endswith("No.")
    assert len(text) < 10_100


def test_a_hook_that_never_ends_is_stopped(nod):
    configured(nod, hooks={"tool/before": [{"command": "sleep 600", "seconds": 0.2}]})
    assert "stopped after 0.2 seconds" in nod.use("job_list")


def test_a_hook_that_always_objects_fails_the_turn(nod, tmp_path):
    configured(nod, hooks={"turn/stopping": [{"command": f"[ -e {tmp_path}/enough ] || exit 2"}]})
    nod.model.play(lambda request: "Done.")
    with pytest.raises(Failed, match="still objects after 8"):
        nod.client.prompt()
    (tmp_path / "enough").touch()


def test_an_image_of_too_many_pixels_is_not_decoded(nod):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    side = 12_000
    head = b"IHDR" + struct.pack(">2I5B", side, side, 1, 0, 0, 0, 0)
    rows = b"IDAT" + zlib.compress(bytes(side * (1 + side // 8)))
    nod.world.write("vast.png", b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (head, rows, b"IEND"))))
    nod.use("read_image", file_path="vast.png")
    assert b"base64" not in (sent := nod.model.requests[-1].raw)
    assert b"pixels" in sent


@pytest.mark.parametrize(
    "report",
    [
        Events(itertools.repeat(b" " * MIB)),
        Json({"data": [{"id": "other", "max_model_len": 10**400}]}),
    ],
)
def test_a_report_of_the_window_that_cannot_be_true_is_not_used(nod, monkeypatch, report):
    monkeypatch.setitem(nod.model.pages, "/v1/models", report)
    name = "other" if isinstance(report, Json) else "endless"
    configured(nod, models=[*nod.settings["models"], f"chat/{name}"])
    choice = {"sessionId": nod.client.session, "configId": "model", "value": f"chat/{name}"}
    nod.client.call("session/set_config_option", **choice)
    nod.model.probes.clear()
    nod.model.play("Hello.")
    assert nod.client.prompt() == "end_turn"
    assert nod.model.probes[0].path == "/v1/models"
