"""Puts poses on a character, on its own body: first adapted or copied, and then edited."""
