"""The report as JUnit XML. A case fails there only if it fails the verdict."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from nod_conformance.core.grading import fails_verdict
from nod_conformance.reports.formatting import escape, failure_lines, status_line
from nod_protocol.conformance import Grade, Report


def as_junit(report: Report) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=escape(report.client), time=str(report.seconds))
    if report.error:
        run = SubElement(suite, "testcase", classname="acp", name="run")
        SubElement(run, "error", message=escape(report.error))
    suite.extend(map(_case, report.requirements))
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, "unicode") + "\n"


def _case(grade: Grade) -> Element:
    case = Element("testcase", classname=f"acp.{grade.tier}", name=grade.id)
    if grade.status == "fail":
        if fails_verdict(grade):
            outcome = SubElement(case, "failure", message=escape(str(grade.detail)))
        else:
            why = "an expected failure" if grade.expected_failure is not None else "not decisive"
            outcome = SubElement(case, "skipped", message=escape(f"fail ({why}): {grade.detail}"))
        outcome.text = escape("\n".join(failure_lines(grade)))
    elif grade.status != "pass":
        tag, why = ("failure", f" (--{grade.failed_by})") if grade.failed_by else ("skipped", "")
        SubElement(case, tag, message=escape(status_line(grade) + why))
    return case
