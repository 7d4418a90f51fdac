"""Engines turn a prompt into a pose on the canonical body."""
