"""Listing and search, from a SQLite file that is only a cache of the records."""

from nod.record.index.index import Index
from nod.record.index.results import Hit, Page, SearchResults, SessionSummary

__all__ = ["Hit", "Index", "Page", "SearchResults", "SessionSummary"]
