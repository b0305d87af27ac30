"""What the scripted agent does in a turn: one module for each scenario that has probes."""
