"""Loading, validating and editing `settings.json`."""
