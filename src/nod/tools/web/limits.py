"""Limits of the web tools."""

MAX_NETWORK_SECONDS = 30
"""For one call, not counting time spent waiting for the user."""
MAX_CONNECT_SECONDS = 10
"""For one of a host's addresses, so that there is time to try the next."""
MAX_CONVERT_SECONDS = 10
"""A page over this limit, or one of the next three, is given as plain text instead of Markdown."""
MAX_CONVERT_MEMORY_BYTES = 256 * 1024 * 1024
MAX_HTML_TAGS = 200_000
MAX_MARKDOWN_BYTES = 10_000_000
MAX_BODY_BYTES = 5_000_000
"""Before decompression, and after."""
MAX_REDIRECTS = 5
MAX_PART_BYTES = 40_000
"""The text of a page in one result."""
MAX_CACHED_PAGES = 4
"""Long pages that a session can continue reading without another download."""
MAX_SEARCH_RESULTS = 10
MAX_SNIPPET_CHARACTERS = 600
