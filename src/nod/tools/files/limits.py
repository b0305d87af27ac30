"""The figures of the file tools. Sizes are in bytes."""

KIB = 1024
MIB = 1024 * KIB

PAGE = 50 * KIB
PAGE_LINES = 2000
LINE_CHARACTERS = 2000
SMALL_FILE = 256 * KIB
"""Up to here, reading costs less than handing the work to a thread."""
EDITOR_FILE = MIB
"""Up to here, text goes through the editor: even escaped, it fits one protocol line."""
WHOLE_FILE = 16 * MIB
"""Up to here, a file is held in memory."""
WHOLE_DIFF = 16 * KIB
DIFF = 256 * KIB
IMAGE = 20 * MIB
PATHS = 100
MATCHES = 250
MATCH_CHARACTERS = 500
SEARCH_SECONDS = 60
MAX_IGNORED_SECONDS = 2
SEARCH_MEMORY = 256 * MIB
PATTERN_CHARACTERS = 4096
MAX_LOCK_SECONDS = 60
MAX_NOTEBOOK_IMAGES = 8
MAX_PDF_SECONDS = 30
MAX_PDF_MEMORY_BYTES = 512 * MIB
MAX_PDF_PAGE_BYTES = 4 * MIB

MAX_HINT_FILES = 20_000
MAX_HINT_SECONDS = 1
MAX_NEAR_PATHS = 3
MAX_LISTED_PATHS = 30
MAX_SHOWN_FILE_BYTES = 4000
