"""Notes, carried out on the character's own body."""
