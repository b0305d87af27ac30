"""What the other tests here have found, each as one plain case."""

import json
from contextlib import suppress

import pytest

from nod.permissions.shell import analyse
from nod.providers import ModelError
from nod.providers.errors.api_error import ApiError
from nod.providers.formats.history import Exchange
from nod.rpc.messages import decode, refusal
from nod.snapshots.ignore_rules import IgnoreRules
from nod_codegen.errors import SchemaError
from nod_codegen.single_schema import SingleSchema
from nod_protocol.record import Usage
from tests.fuzz.drawing import deep
from tests.fuzz.parsers import PARSERS
from tests.fuzz.test_replies import events_in, read, wire_of
from tests.limits.capped import cpu_limit
from tests.providers import streams
from tests.support.model_server import chunk


async def reply_to(wire, events):
    return await read(wire, [f"data: {json.dumps(each)}\n\n".encode() for each in events])


def test_a_high_character_does_not_crash_the_grammar():
    assert analyse("a {\U0010ffff").reachable[0][0] == "a"
    assert analyse("a \U0010ffff é").parts[0].words == ("a", "\U0010ffff", "é")


@pytest.mark.parametrize("head", [b'{"method": "m", "id": 12', b'{"method": "m", "id": "ab'])
def test_an_id_that_is_cut_short_names_no_request(head):
    assert refusal(head, b"", "is too long").id is None


async def test_the_lines_of_an_event_may_end_in_cr():
    assert await events_in([b"data: a\r\r", b"data: b\r"]) == [b"a", b"b"]


async def test_a_byte_order_mark_counts_only_at_the_start_of_the_stream():
    assert await events_in([b"\n", b"\xef\xbb\xbfdata: a\n\n"]) == []


def test_a_wait_without_end_is_no_wait():
    assert ApiError.from_response(429, {"retry-after": "inf"}, b"").retry_after is None


async def test_a_count_of_tokens_that_cannot_be_true_is_dropped():
    events = [chunk("stop"), {"usage": {"prompt_tokens": 10**400}}]
    assert (await reply_to(wire_of("chat"), events)).usage == Usage()


async def test_a_text_block_with_no_text_can_be_sent_back():
    wire = wire_of("anthropic")
    reply = await reply_to(wire, streams.anthropic([streams.THINKING], [{"type": "text"}]).events)
    assert list(wire.items(Exchange(reply), is_new=False)) == []


async def test_signed_state_that_is_too_deep_to_record_fails_its_reply():
    with pytest.raises(ModelError, match="nested more than 100 deep"):
        await reply_to(wire_of("chat"), [chunk("stop", extra_content=deep(195))])


def test_an_escape_that_only_begins_like_half_a_pair_is_not_json():
    assert decode(rb'{"jsonrpc": "2.0", "method": "\ud83\d"}').error.code == -32700


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("json_with_comments", "\u2028//"),
        ("mcp_variables", "${A:-" * 20_000),
        ("mcp_variables", "?" * 100_000 + "}"),
        ("paths_in_commands", "a <<E " * 20_000),
        ("ignore_rules", "a\n" * 100_000),
        ("ignore_rules", "*a*a*a*a*a*b"),
        ("git_settings", "\n" * 100_000),
        ("git_settings", "a/" * 100_000),
        ("expected_failures", "[" * 100_000),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_text_that_broke_or_stalled_its_parser(name, text, tmp_path):
    with cpu_limit(name), suppress(*PARSERS[name].errors):
        PARSERS[name].parse(text, tmp_path)


@pytest.mark.parametrize(
    ("rule", "ignored"), [(b"a/**/", [b"a/c/d"]), (b"*\x0c", []), (b"**/*c*/**", [b"a/c/d"])]
)
def test_a_rule_ignores_what_git_ignores(rule, ignored):
    rules = IgnoreRules(b"", rule, IgnoreRules())
    assert list(filter(rules.ignores, [b"a/b", b"a/c/d"])) == ignored


def test_rules_that_list_what_to_keep_leave_its_folders_in():
    rules = IgnoreRules(b"", b"*\n!*/\n!*.md", IgnoreRules())
    assert list(filter(rules.ignores, [b"a/", b"a/b/", b"a/b/c.md", b"a/b/c.o"])) == [b"a/b/c.o"]


@pytest.mark.parametrize(
    "schema",
    [
        {"properties": {"a": {"$schema": 2}}},
        {"properties": {"a": {"$id": -1}}, "items": [], "minLength": 1},
        {"properties": {"a": {"$ref": "#/$defs/a"}}, "$defs": 1.0},
    ],
)
def test_a_keyword_of_the_wrong_type_is_an_error_of_its_schema(schema):
    with pytest.raises(SchemaError, match="^a.json"):
        SingleSchema.read(schema, "a.json")
