import json

from hypothesis import given
from hypothesis import strategies as st

from nod.base import json_text
from nod.rpc.framing import Framer, Oversize
from nod.rpc.messages import Invalid, Notification, Request, Response, decode

LIMIT = 20


@given(st.lists(st.binary(max_size=40).filter(lambda line: b"\n" not in line)), st.integers(1, 50))
def test_lines_are_the_same_however_the_bytes_arrive(lines, size):
    data, framer = b"\n".join(lines), Framer(LIMIT)
    got = [line for at in range(0, len(data), size) for line in framer.feed(data[at : at + size])]
    got += framer.end_line()

    whole = [line for line in got if not isinstance(line, Oversize)]
    refused = [line for line in got if isinstance(line, Oversize) and line.tail is None]
    assert whole == [line for line in lines if line.strip() and len(line) <= LIMIT]
    assert len(refused) == sum(len(line) > LIMIT for line in lines)


def test_an_oversize_line_is_reported_before_it_ends():
    assert list(Framer(3).feed(b"abcd")) == [Oversize(b"abcd")]


@given(st.binary() | st.recursive(st.none() | st.integers() | st.text(), st.lists).map(json.dumps))
def test_a_line_that_is_no_object_is_refused_and_never_raises(line):
    message = decode(line if isinstance(line, bytes) else line.encode())
    assert isinstance(message, Invalid)


@given(
    st.dictionaries(
        st.sampled_from(["jsonrpc", "id", "method", "params", "result", "error"]),
        st.sampled_from(["2.0", "m", 1, 1.5, True, None, [], {}, {"code": 1, "message": "m"}]),
    )
)
def test_only_what_is_no_response_is_ever_refused(body):
    message = decode(json.dumps(body).encode())
    is_response = "method" not in body and ("result" in body or "error" in body)
    expected = Response | None if is_response else Request | Notification | Invalid
    assert isinstance(message, expected)


def test_a_line_as_windows_writes_it_is_read():
    line = b'\xef\xbb\xbf{"jsonrpc":"2.0","method":"m"}\r'
    assert decode(line) == Notification("m", None)


def test_half_a_surrogate_pair_is_replaced_in_both_directions():
    assert json_text.loads(rb'["a\ud83d", "\ud83d\ude00", "\\ud83d"]') == ["a�", "😀", r"\ud83d"]
    assert json_text.dumps(["caf\udce9"]).decode() == '["caf�"]'
