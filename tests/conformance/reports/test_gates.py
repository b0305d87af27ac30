"""`--baseline` and `--strict`, on a report that the first release wrote."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from nod_conformance.reports.formatting import summary
from nod_conformance.reports.gates import Gates, read_baseline
from nod_conformance.reports.html import as_html
from nod_conformance.reports.junit import as_junit

RELEASED = Path(__file__).with_name("report-0.1.0.json")
BASELINE = read_baseline(RELEASED)


def with_status(id_, status):
    grades = [
        g.model_copy(update={"status": status}) if g.id == id_ else g for g in BASELINE.requirements
    ]
    return BASELINE.model_copy(update={"requirements": grades})


def test_what_did_not_pass_before_is_no_regression():
    assert Gates(BASELINE).apply(BASELINE).verdict == "pass"
    assert Gates(BASELINE).apply(with_status("fs-read", "not_applicable")).verdict == "pass"


@pytest.mark.parametrize("status", ["not_exercised", "not_applicable"])
def test_a_feature_that_is_no_longer_used_is_a_regression_in_each_format(status):
    report = Gates(BASELINE).apply(with_status("extension-method-not-found", status))
    assert report.verdict == "fail"
    failed = ElementTree.fromstring(as_junit(report)).findall(".//failure/..")
    assert [case.get("name") for case in failed] == ["extension-method-not-found"]
    assert "<h2>Passed in the baseline" in as_html(report)


def test_the_summary_tells_the_failures_that_decide_the_verdict_from_the_rest():
    assert summary(BASELINE).startswith("1 failed without affecting the verdict.")
    assert summary(with_status("init-first", "fail")).startswith(
        "1 requirement failed. 1 more failed without affecting the verdict."
    )


def test_a_report_that_replaces_its_baseline_hides_no_regression():
    worse = with_status("init-first", "not_applicable")
    assert Gates(Gates(BASELINE).apply(worse)).apply(worse).verdict == "fail"


def test_strict_counts_only_the_musts_that_were_not_exercised():
    def verdict(*change):
        return Gates(strict=True).apply(with_status(*change)).verdict

    assert verdict("init-first", "not_exercised") == "fail"
    assert verdict("init-first", "not_applicable") == "pass"
    assert verdict("fs-read", "not_exercised") == "pass"


def test_a_run_that_could_not_be_made_stays_an_error_and_is_no_baseline(tmp_path):
    report = with_status("init-first", "not_exercised").model_copy(update={"verdict": "error"})
    assert Gates(BASELINE, strict=True).apply(report).verdict == "error"
    (tmp_path / "file").write_text(report.model_dump_json())
    with pytest.raises(ValueError, match="could not be made"):
        read_baseline(tmp_path / "file")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_opens_as_an_editor_saves_it(tmp_path, encoding):
    (tmp_path / "file").write_text(RELEASED.read_text(), encoding, newline="\r\n")
    assert read_baseline(tmp_path / "file") == BASELINE


def test_another_file_or_another_protocol_is_refused(tmp_path):
    (tmp_path / "file").write_text("{}")
    with pytest.raises(ValueError, match="not a report"):
        read_baseline(tmp_path / "file")
    with pytest.raises(ValueError, match="for ACP v1, and this run for v2"):
        Gates(BASELINE).check_protocol(2)
