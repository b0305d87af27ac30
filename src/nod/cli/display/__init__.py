"""What the terminal views show of a session. Nothing here imports rich or prompt-toolkit."""
