"""The error that users see."""


class PosewrightError(Exception):
    """A failure that the user can act on. The message is one plain sentence that names the cause."""
