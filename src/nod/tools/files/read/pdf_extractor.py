"""A script that prints the text of the PDF on stdin: `pdf_extractor.py FIRST_PAGE`.

It prints JSON lines: the number of pages, then each page's text, or null for a damaged page.
If the file cannot be opened, the first line is the reason instead.

It is a separate process because a small PDF can take unbounded time and memory to parse.
It imports nothing from nod, so that it starts quickly.
"""

import json
import sys

from pypdf import PdfReader


def main(first: int) -> None:
    try:
        reader = PdfReader(sys.stdin.buffer)
        if reader.is_encrypted and not reader.decrypt(""):
            return _print("it needs a password")
        _print(count := len(reader.pages))
    except Exception as error:  # A damaged file can make pypdf raise anything.
        return _print(f"it is damaged ({str(error)[:200]})")
    for index in range(first - 1, count):
        try:
            text = reader.pages[index].extract_text()
        except Exception:
            text = None
        _print(text)
    return None


def _print(value: int | str | None) -> None:
    sys.stdout.write(f"{json.dumps(value)}\n")
    sys.stdout.flush()


if __name__ == "__main__":
    main(int(sys.argv[1]))
