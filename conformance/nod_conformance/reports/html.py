"""The report as one page, with no script and nothing to fetch."""

from nod_conformance.reports import formatting
from nod_protocol.conformance import Report


def as_html(report: Report) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("nod_conformance", "reports"),
        autoescape=True,
        finalize=lambda value: formatting.escape(value) if isinstance(value, str) else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("report.html.jinja")
    return template.render(report=report, formatting=formatting)
