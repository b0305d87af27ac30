"""The client's side of ACP v2. It is loaded only for a v2 client."""
