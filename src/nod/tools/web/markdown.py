"""A script that converts the UTF-8 HTML on stdin to Markdown: `markdown.py URL`.

It is a separate process because a small page can take unbounded time and memory to parse.
It imports nothing from nod, so that it starts quickly.
"""

import re
import sys
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from markdownify import ATX, MarkdownConverter

_NOT_CONTENT = ["script", "style", "template", "svg", "iframe", "title"]
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight-source|highlight)-([\w+#-]+)")


def as_markdown(html: str, url: str) -> str:
    soup = BeautifulSoup(html, "html.parser")
    title = " ".join(soup.title.get_text().split()) if soup.title else ""
    heading = f"# {title}\n\n" if title and not soup.h1 else ""
    for tag in soup.find_all(_NOT_CONTENT):
        tag.extract()
    base = _absolute(url, soup.base.get("href")) if soup.base else None
    for name, attribute in (("a", "href"), ("img", "src")):
        for tag in soup.find_all(name):
            tag[attribute] = _absolute(base or url, tag.get(attribute))
    converter = _Converter(
        heading_style=ATX,
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    return heading + converter.convert_soup(soup).strip()


def _absolute(base: str, link: object) -> str:
    """An absolute URL that the model can use, or empty: a `data:` URL can be megabytes long."""
    with suppress(ValueError):
        url = urljoin(base, link.strip()) if isinstance(link, str) else ""
        if url.startswith(("http:", "https:", "mailto:")):
            return url
    return ""


class _Converter(MarkdownConverter):
    def convert_pre(self, el: Tag, text: str, parent_tags: Any) -> str:
        """A code block with its language, in a fence longer than any run of backticks in it."""
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        around = [el.code, el, el.parent, el.parent and el.parent.parent]
        classes = " ".join(
            name for tag in around if tag for name in tag.get_attribute_list("class")
        )
        language = found[1] if (found := _LANGUAGE.search(classes)) else ""
        code = text.strip("\r\n")
        return f"\n\n{fence}{language}\n{code}\n{fence}\n\n" if code.strip() else ""


if __name__ == "__main__":
    markdown = as_markdown(sys.stdin.buffer.read().decode(), sys.argv[1])
    sys.stdout.buffer.write(markdown.encode(errors="replace"))
