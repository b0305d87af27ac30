"""Operating system services: processes, files, threads, SQLite and the network."""
