"""Measurements of quality and speed, run from a checkout."""
