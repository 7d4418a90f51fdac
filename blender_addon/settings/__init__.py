"""Properties: those that operators and panels share, how they are laid out, and their values in a scene."""
