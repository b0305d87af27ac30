"""The handles that programs and front ends use. `nod` exports the public ones."""
