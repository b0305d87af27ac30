"""A client's text is escaped in every format of the report."""

import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from nod_conformance.clients.v1.suite import SUITE
from nod_conformance.core.findings import Trial
from nod_conformance.core.grading import grade
from nod_conformance.core.transcript import Line, Transcript
from nod_conformance.reports.files import ReportFiles
from nod_conformance.reports.terminal import as_text

MARKUP = "</pre><script>alert(1)</script><img src=x onerror=alert(1)>]]>"
CONTROLS = "\x1b[2J\x00\x9b\u202e"


@pytest.fixture
def report():
    info = {"name": MARKUP + CONTROLS, "version": "\ud800"}
    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"clientInfo": info}}
    raws = [json.dumps(hello).encode(), (MARKUP + CONTROLS).encode() + b"\xff" + b"x" * 5000]
    lines = [Line(number, "client", raw, "minimal") for number, raw in enumerate(raws)]
    trial = Trial("minimal", [Transcript(lines)], ending="exited", output=MARKUP + CONTROLS)
    expected = {"init-version": MARKUP}
    return grade(
        SUITE,
        [trial],
        name="",
        repeat=lambda _: MARKUP,
        seconds=1,
        expected=expected,
        is_full_run=False,
    )


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= dict(attributes).keys()

    def handle_data(self, data):
        self.text += data


def test_the_page_shows_markup_as_text_and_loads_nothing(report, tmp_path):
    ReportFiles(html=tmp_path / "page").write(report)
    page = Page((tmp_path / "page").read_text("utf-8"))
    assert MARKUP + r"\x1b[2J\x00\x9b\u202e\xff" in page.text
    assert not page.tags & {"script", "img", "link"}
    assert not page.attributes & {"src", "onerror"}


def test_the_terminal_gets_no_control_characters(report):
    text = as_text(report)
    assert r"\x1b[2J" in text
    assert not set(text) & set("\x1b\x00\x9b\u202e")
    assert "bytes more]" in text


def test_junit_fails_only_what_fails_the_verdict(report, tmp_path):
    ReportFiles(junit=tmp_path / "junit").write(report)
    suite = ElementTree.parse(tmp_path / "junit").find("testsuite")
    failed = {case.get("name"): case for case in suite if case.find("failure") is not None}
    assert failed.keys() == {"transport-utf8", "transport-only-messages", "schema-params"}
    assert MARKUP in failed["transport-utf8"].findtext("failure")
    assert (suite.get("failures"), suite.get("tests")) == ("3", str(len(report.requirements)))
    assert "expected" in suite.find("testcase[@name='init-version']/skipped").get("message")
