"""Saves the traffic between a client and an agent, and plays the agent's side of it again."""
