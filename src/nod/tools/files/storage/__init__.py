"""Loading, saving and locking files, and tracking what a session has read."""
