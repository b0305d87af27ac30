"""The client's side of ACP v1."""
