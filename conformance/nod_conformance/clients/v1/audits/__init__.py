"""Audits: passive checks of the transcripts, made after every scenario has run."""
