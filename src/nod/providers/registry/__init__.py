"""The built-in providers and models, as data."""
