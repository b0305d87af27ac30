"""What nod needs of the operating system."""
