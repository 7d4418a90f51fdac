"""From a prompt to the facts that it asks for."""
