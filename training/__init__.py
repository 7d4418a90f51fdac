"""Data sets, trainers, evaluation and export."""
