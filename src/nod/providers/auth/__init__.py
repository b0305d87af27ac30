"""API keys and sign-ins."""
