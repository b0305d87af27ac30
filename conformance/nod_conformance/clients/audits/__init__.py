"""Audits that every protocol version can use."""
