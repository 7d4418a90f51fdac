"""How large an input may be. Every limit lies well above real use, and input past it is refused at once."""

import unicodedata

from .errors import PosewrightError

PROMPT_LENGTH = 1_000
"""Characters in a prompt."""
COUNT = 1_000
"""Poses for one prompt."""
CANDIDATES = 64
"""Samples that one pose is the best of."""
FOLLOW_UPS = 50
"""Follow-ups in a row, in a list or a sequence."""
POSES = 200_000
"""Poses in one request or file."""
SHEET = 2_500
"""Pictures on a contact sheet."""
SEED = 2**31 - 1
"""The largest number that a Blender property holds."""
FRAME = 1_048_574
"""Blender's own last frame."""
COORDINATE = 1e9
"""A position or size in a file, in its own units."""

MEGABYTE = 2**20
PROMPT_FILE = 32 * MEGABYTE
POSE_FILE = 512 * MEGABYTE
KEYPOINT_FILE = 512 * MEGABYTE
BVH_FILE = 512 * MEGABYTE


def within(what: str, number: int, low: int, high: int) -> int:
    if not low <= number <= high:
        raise PosewrightError(f"The {what} must be between {low:,} and {high:,}, not {number:,}.")
    return number


def clean_prompt(prompt: str) -> str:
    """The one spelling of a prompt, so that stray spaces or the way an accent was typed never change a pose."""
    if len(prompt) > PROMPT_LENGTH:
        raise PosewrightError(f"The prompt has {len(prompt):,} characters, and the limit is {PROMPT_LENGTH:,}.")
    cleaned = one_line(prompt)
    if not cleaned:
        raise PosewrightError("The prompt is empty: describe the pose in a few words.")
    return cleaned


def one_line(text: str) -> str:
    """Text with single spaces, composed accents and no invisible characters."""
    visible = "".join(filter(str.isprintable, " ".join(text.split())))
    return unicodedata.normalize("NFC", " ".join(visible.split()))
