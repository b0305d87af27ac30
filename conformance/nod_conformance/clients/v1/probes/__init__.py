"""Probes that only ACP v1 has."""
