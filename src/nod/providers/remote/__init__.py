"""Models behind HTTP: sending a request, reading the stream, and the context window."""
