"""Listing and search, from a SQLite file that is only a cache of the records."""

from nod.record.index.index import Index
from nod.record.index.results import Found, Hit, Listing, Page

__all__ = ["Found", "Hit", "Index", "Listing", "Page"]
