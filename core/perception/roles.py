"""What a word does in a prompt."""

from enum import IntEnum


class Role(IntEnum):
    """The numbers are columns of a reader's output."""

    UNUSED = 0
    """Scenery, other people, what is denied."""
    BEGINS = 1
    """The first of a stretch of words that says something of the pose."""
    GOES_ON = 2
    OTHER_MOMENT = 3
    UNSAYABLE = 4
    """It describes the body, in a way that no fact can say."""
