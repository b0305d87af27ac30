"""The scripted agent, the transcript of a connection, and grading. No requirement is named here."""
