"""What a prompt leaves open is taken from real motion: see docs/acting.md."""
