"""The report as terminal text, JSON, JUnit XML and HTML, and the file of expected failures."""
