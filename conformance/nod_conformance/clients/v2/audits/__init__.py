"""The audits of ACP v2. They take the place of version 1's with the same id."""
