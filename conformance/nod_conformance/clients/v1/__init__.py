"""The suite for clients of ACP v1."""
