"""Grading an editor that a person operates: `nod check-client --guided`."""
