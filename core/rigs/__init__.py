"""Rigs as plain data: which bone is which, and how poses cross between a rig and the canonical skeleton."""
