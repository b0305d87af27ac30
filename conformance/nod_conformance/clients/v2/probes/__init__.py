"""Probes of what is new in ACP v2."""
