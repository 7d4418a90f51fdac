"""The life benchmark: whether the whole body acts, as it does in real motion."""
