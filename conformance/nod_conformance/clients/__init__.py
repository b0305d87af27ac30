"""What is required of an ACP client, the checks for it, and the ways to run them."""
