"""Generated traffic: schemathesis makes valid messages, and one that breaks a client is shrunk."""
