"""The suite for ACP v2 clients. What version 2 leaves unchanged comes from `clients.v1`."""
