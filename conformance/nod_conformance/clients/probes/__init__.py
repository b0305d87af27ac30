"""Probes that every protocol version can use."""
