"""Version 1 of the protocol, where a prompt is answered when its turn ends."""
