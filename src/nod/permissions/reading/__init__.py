"""Commands that can only read what `read` could read unasked.

Everything here is a list of what is known to be harmless. A program, an option or a setting that
is on no list raises `MayDoMore`, and the command is then judged like any other.
"""
