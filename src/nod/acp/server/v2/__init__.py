"""Version 2 of the protocol, where a prompt is answered when it is recorded."""
