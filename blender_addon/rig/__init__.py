"""Reading and writing a character's rig."""

from .character import Character
from .objects import armature_of

__all__ = ["Character", "armature_of"]
