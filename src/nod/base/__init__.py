"""Small helpers that any layer may use. They import nothing of nod's above them."""
