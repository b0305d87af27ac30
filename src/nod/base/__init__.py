"""Small helpers that any layer may use. They import no higher layer."""
