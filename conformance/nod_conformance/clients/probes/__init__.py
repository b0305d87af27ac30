"""Probes: active checks that the scripted agent makes during a turn, by topic."""
