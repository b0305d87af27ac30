"""The figures of the web tools."""

SECONDS = 30
"""On the network, for one call. Time spent waiting for the user is left out."""
CONNECT_SECONDS = 10
"""For one of a host's addresses, so that there is time to try the next."""
CONVERT_SECONDS = 10
"""For making Markdown. A page past this, or past one of the next three, is given as plain text."""
CONVERT_MEMORY = 256 * 1024 * 1024
TAGS = 200_000
MARKDOWN_BYTES = 10_000_000
BODY_BYTES = 5_000_000
"""Before decompression, and after."""
REDIRECTS = 5
PART_BYTES = 40_000
"""Of a page in one result."""
PAGES_KEPT = 4
"""Long pages that a session can read on in without fetching them again."""
RESULTS = 10
SNIPPET_CHARACTERS = 600
