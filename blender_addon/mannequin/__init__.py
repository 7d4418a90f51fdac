"""A skinned artist's mannequin, built by code."""

from .build import Proportions, add_mannequin

__all__ = ["Proportions", "add_mannequin"]
