"""Text to the facts that it asks for."""
