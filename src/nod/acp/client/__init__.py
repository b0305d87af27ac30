"""A typed client for any ACP agent. It loads none of nod's own agent."""
