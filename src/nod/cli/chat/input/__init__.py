"""What the user types: the input line, its keys, completion, pastes and the picker."""
