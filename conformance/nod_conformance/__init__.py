"""A conformance kit for ACP clients: a scripted agent that grades the client that talks to it.

A *scenario* is an agent profile for the handshake, and the *probes* to run in a turn. A *trial* is
one start of the client against one scenario, with a *transcript* of each connection. Probes send
messages and check the responses; *audits* check the transcripts afterwards. Both give *findings*,
from which each *requirement* gets its grade.
"""
